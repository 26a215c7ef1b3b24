"""Talks to the referee. You should not need to change this file."""

from __future__ import annotations

import io
import json
import math
import os
import runpy
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn

Board = list[list[int]]
Move = list[int]


class _NoKeyboard(io.StringIO):
    def readline(self, size: int = -1, /) -> NoReturn:  # type: ignore[override]
        raise RuntimeError("a bot cannot use input(), as nobody types to it. All that it knows is in `turn`.")


# Any other text on stdout would forfeit the game, so it is sent to stderr. And input() would take
# a line that was meant for this file.
_to_referee = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
sys.stdout.flush()
sys.stdout = sys.stderr
_from_referee, sys.stdin = sys.stdin.buffer, _NoKeyboard()


def _cpu_ms() -> float:
    """The CPU time of all threads, and of the child processes that have been waited for."""
    times = os.times()
    return (time.process_time() + times.children_user + times.children_system) * 1000


@dataclass
class Turn:
    """What a bot knows when it is to move. choose_move in bot.py explains each field."""

    game: str
    board: Board
    player: int
    legal: list[Move]
    budget_ms: float
    random: Iterator[float]
    memory: dict[Any, Any]
    _answered_at_ms: float = field(default_factory=_cpu_ms)
    _info: dict[str, object] = field(default_factory=dict)

    def time_left_ms(self) -> float:
        """The budget, less the CPU time that the whole bot has used since its previous answer."""
        return self.budget_ms - (_cpu_ms() - self._answered_at_ms)

    def set_info(self, name: str, value: object) -> None:
        """Note a number or a text about this move, for the log and the replay."""
        # JSON has no NaN and no infinity, so they become null.
        self._info[name] = json.loads(json.dumps(value, default=str), parse_constant=lambda _: None)


def _random_stream(state: int) -> Iterator[float]:
    """SplitMix64: the numbers that the referee would send, without asking for them."""
    while True:
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        z = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ (z >> 27)) * 0x94D049BB133111EB % 2**64
        yield ((z ^ (z >> 31)) >> 11) / 2**53


def _send(**message: object) -> float:
    """Answer the referee, and return the CPU time from which the next move is charged."""
    now_ms = _cpu_ms()
    print(json.dumps(message), file=_to_referee, flush=True)
    return now_ms


def play(
    choose_move: Callable[[Turn], Move],
    decline: Callable[[str, int, int], str | None] | None = None,
) -> None:
    """Play games until the referee closes stdin."""
    game = ""
    memory: dict[Any, Any] = {}
    answered_at_ms = 0.0
    for line in _from_referee:
        message = json.loads(line) if line.strip() else {}
        if message.get("type") == "start":
            game, memory = message["game"], {}
            if decline and (reason := decline(game, message.get("rows", 0), message.get("cols", 0))):
                _send(type="unsupported", detail=str(reason))
            else:
                answered_at_ms = _send(type="ready", reuse=True)
        elif message.get("type") == "turn":
            budget_ms = message.get("budget_ms")
            turn = Turn(
                game=game,
                board=message["board"],
                player=message["player"],
                legal=message["legal"],
                budget_ms=math.inf if budget_ms is None else budget_ms,
                random=_random_stream(message["seed"]),
                memory=memory,
                _answered_at_ms=answered_at_ms,
            )
            move = choose_move(turn)
            if move is None:
                sys.exit("choose_move returned no move. Is a `return` missing?")
            info = {"info": turn._info} if turn._info else {}
            answered_at_ms = _send(type="move", move=move, **info)


# bot.toml starts this file, so that stdout is safe before the first line of bot.py runs.
if __name__ == "__main__":
    sys.modules["protocol"] = sys.modules["__main__"]
    _folder = os.path.dirname(__file__) + os.sep
    try:
        runpy.run_path(_folder + "bot.py", run_name="__main__")
    except Exception:
        import traceback  # Only now, since it would slow down every start.

        # The referee runs a copy of your folder. Its path is left out, so that you do not edit that copy.
        sys.exit(traceback.format_exc().replace(_folder, "").rstrip())
