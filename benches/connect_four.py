"""Solves Connect Four strongly in plain Python, as the baseline for `referee solve` on the same game.py.

Usage: python3 connect_four.py FOLDER ROWS COLS
"""

from __future__ import annotations

import argparse
import importlib
import json
import sys
import time
from typing import Any


def solve(game: Any, start: dict[str, Any]) -> dict[object, int]:
    """Return the winner under best play (1, -1, or 0 for a tie) of every position that can be reached."""
    winners: dict[object, int] = {}

    def winner_of(position: dict[str, Any]) -> int:
        key = (position["player"], *map(tuple, position["board"]))
        winner = winners.get(key)
        if winner is None:
            winner = game.result(position)
            if winner is None:
                best = max if position["player"] == 1 else min
                winner = best([winner_of(game.play(position, move)) for move in game.legal_moves(position)])
            winners[key] = winner
        return winner

    winner_of(start)
    return winners


def main() -> None:
    parser = argparse.ArgumentParser(description="Solve Connect Four strongly in plain Python.")
    parser.add_argument("folder", help="the folder with the board template's game.py")
    parser.add_argument("rows", type=int)
    parser.add_argument("cols", type=int)
    arguments = parser.parse_args()
    sys.dont_write_bytecode = True
    sys.path.insert(0, arguments.folder)
    game = importlib.import_module("game")

    began = time.perf_counter()
    winners = solve(game, game.start({"rows": arguments.rows, "cols": arguments.cols}))
    seconds = time.perf_counter() - began
    # The first position is the last to be settled.
    value = {1: "win", 0: "tie", -1: "loss"}[next(reversed(winners.values()))]
    print(json.dumps({"positions": len(winners), "value": value, "seconds": seconds}))


if __name__ == "__main__":
    main()
