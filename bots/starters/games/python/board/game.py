"""The rules of your board game. They begin as Connect Four: change them, and rules.md too.

Test them in this folder: referee check --game .

A position is a dict with a "board" and the "player" to move, 1 or -1. In board[row][col], row 0 is on top,
0 is an empty cell, and otherwise the sign is the owner. You may add keys, which bots do not see.
Write lists, not tuples, in positions and moves. print() is safe: its text goes to stderr.
"""

from __future__ import annotations

from typing import Any

Position = dict[str, Any]
Move = list[int]

NAME = "connect-four"  # Give your game its own name.
KIND = "board"
OPTIONS = {"rows": 6, "cols": 7}  # Each option and its default. --size 4x5 sets rows and cols.


def check_options(options: dict[str, Any]) -> str | None:
    """Say what is wrong with the options, or return None. You may delete this function."""
    if not (1 <= options["rows"] <= 32 and 1 <= options["cols"] <= 32):
        return "rows and cols must be from 1 to 32"
    return None


def start(options: dict[str, Any]) -> Position:
    """Return the first position."""
    return {"board": [[0] * options["cols"] for _ in range(options["rows"])], "player": 1}


def legal_moves(position: Position) -> list[Move]:
    """List the moves of the player to move. A move is a list of up to four whole numbers.

    A player who must pass has the one move [], so return [[]] for them.
    """
    return [[col] for col, cell in enumerate(position["board"][0]) if cell == 0]


def play(position: Position, move: Move) -> Position:
    """Return the position after a legal move."""
    board = [row.copy() for row in position["board"]]
    col = move[0]
    row = max(row for row in range(len(board)) if board[row][col] == 0)
    board[row][col] = position["player"]
    return {"board": board, "player": -position["player"]}


def result(position: Position) -> int | None:
    """Return the winner (1 or -1), 0 for a draw, or None while the game goes on."""
    board, mover = position["board"], -position["player"]
    rows, cols = len(board), len(board[0])
    for row in range(rows):
        for col in range(cols):
            if board[row][col] != mover:
                continue
            for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
                fits = row + 3 * down < rows and 0 <= col + 3 * right < cols
                if fits and all(board[row + n * down][col + n * right] == mover for n in (1, 2, 3)):
                    return int(mover)
    return None if 0 in board[0] else 0
