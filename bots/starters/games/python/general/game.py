"""The rules of your game. They begin as a game of guessing dice: change them, and rules.md too.

Test them in this folder: referee check --game .

A position holds all that there is to know about a game in progress, secrets included. Build it, and the
moves, from lists, dicts with string keys, strings, numbers, True, False and None. Seats count from 0.
print() is safe: its text goes to stderr.
"""

from __future__ import annotations

from random import Random
from typing import Any

Position = dict[str, Any]

NAME = "guess-the-total"  # Give your game its own name.
KIND = "general"
SEATS = [2, 3, 4, 5, 6]  # How many may play. The first number is the default.
OPTIONS = {"sides": 6}  # Each option and its default. --option sides=8 sets one.
SECRETS = True  # With False, people may watch a game while it is played.
CHANCE = True  # Say False if you never use `random`.
# Only the order of the scores counts. To count their size too, add RANK_BY = "score" and a MIN_SCORE.


def check_options(options: dict[str, Any], seats: int) -> str | None:
    """Say what is wrong with the options, or return None. You may delete this function."""
    if not 2 <= options["sides"] <= 100:
        return "sides must be from 2 to 100"
    return None


def start(options: dict[str, Any], seats: int, random: Random) -> Position:
    """Return the first position. Take all chance from `random`, so that a game can be replayed."""
    dice = [random.randint(1, options["sides"]) for _ in range(seats)]
    return {"sides": options["sides"], "dice": dice, "guesses": []}


def to_move(position: Position) -> list[int]:
    """List the seats that move now. If there are several, they move at once."""
    return [len(position["guesses"])]


def view(position: Position, seat: int) -> Any:
    """Return what this seat's bot is told. Leave out all that it must not know."""
    return {"sides": position["sides"], "die": position["dice"][seat], "guesses": position["guesses"]}


def legal_moves(position: Position, seat: int) -> list[Any]:
    """List the moves of a seat that is to move."""
    seats = len(position["dice"])
    totals = range(seats, seats * position["sides"] + 1)
    return [total for total in totals if total not in position["guesses"]]


def play(position: Position, moves: dict[int, Any], random: Random) -> Position:
    """Return the next position. moves[seat] is the legal move of each seat that was to move.

    The position is your own copy, so you may change it and return it.
    """
    [seat] = to_move(position)
    position["guesses"].append(moves[seat])
    return position


def result(position: Position) -> tuple[list[int], str] | None:
    """Return None while the game goes on. Then return a score for each seat, and a sentence on why.

    The highest score wins.
    """
    if len(position["guesses"]) < len(position["dice"]):
        return None
    total = sum(position["dice"])
    return [-abs(guess - total) for guess in position["guesses"]], f"The total was {total}."


def show(position: Position) -> str:
    """Return the text that a replay shows. No bot sees it. You may delete this function."""
    return f"dice:    {position['dice']}\nguesses: {position['guesses']}"
