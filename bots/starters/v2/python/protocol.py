"""Talks to the referee. You should not need to change this file."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

Move = Any

_WRONG_PROTOCOL = (
    "this bot speaks only protocol 2, and board games use protocol 1; "
    "name its own game with --game"
)

# Any other text on stdout would forfeit the game, so print() is sent to stderr.
_to_referee, sys.stdout = sys.stdout, sys.stderr


@dataclass
class Turn:
    """What a bot knows when it is to move. choose_move in bot.py explains each field."""

    game: str
    options: dict[str, Any]
    seats: int
    seat: int
    view: Any
    legal: list[Move] | None
    position: Any
    budget_ms: float
    random: Iterator[float]
    memory: dict[Any, Any]


def _random_stream(state: int) -> Iterator[float]:
    """SplitMix64: the numbers that the referee would send, without asking for them."""
    while True:
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        z = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ (z >> 27)) * 0x94D049BB133111EB % 2**64
        yield ((z ^ (z >> 31)) >> 11) / 2**53


def _send(**message: object) -> None:
    print(json.dumps(message), file=_to_referee, flush=True)


def play(choose_move: Callable[[Turn], Move]) -> None:
    """Play games until the referee closes stdin."""
    start: dict[str, Any] = {}
    memory: dict[Any, Any] = {}
    for line in sys.stdin.buffer:
        message = json.loads(line) if line.strip() else {}
        if message.get("type") == "start" and message.get("protocol") != 2:
            _send(type="unsupported", detail=_WRONG_PROTOCOL)
        elif message.get("type") == "start":
            start, memory = message, {}
            _send(type="ready", protocol=2, reuse=True)
        elif message.get("type") == "turn":
            budget_ms = message.get("budget_ms")
            turn = Turn(
                game=start["game"],
                options=start["options"],
                seats=start["seats"],
                seat=message["seat"],
                view=message.get("view"),
                legal=message.get("legal"),
                position=message.get("position"),
                budget_ms=math.inf if budget_ms is None else budget_ms,
                random=_random_stream(message["seed"]),
                memory=memory,
            )
            move = choose_move(turn)
            if move is None:
                _send(type="resign")
            else:
                _send(type="move", move=move)
