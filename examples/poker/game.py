"""Small poker: secret cards, a round of betting, and a ranking by chips. rules.md has the rules in words."""

from __future__ import annotations

from random import Random
from typing import Any

Position = dict[str, Any]

ANTE, RAISE, MAX_RAISES = 1, 2, 3
RANKS = "two three four five six seven eight nine ten jack queen king ace".split()
DECK = [f"{rank}-of-{suit}" for rank in RANKS for suit in ("clubs", "diamonds", "hearts", "spades")]

NAME = "small-poker"
KIND = "general"
SEATS = [2, 3, 4, 5, 6]
OPTIONS = {"cards": 2}
RANK_BY = "score"
MIN_SCORE = -(ANTE + RAISE * MAX_RAISES)


def check_options(options: dict[str, Any], seats: int) -> str | None:
    return None if 1 <= options["cards"] <= 5 else "cards must be from 1 to 5"


def start(options: dict[str, Any], seats: int, random: Random) -> Position:
    dealt = random.sample(DECK, seats * options["cards"])
    return {
        "hands": [dealt[seat::seats] for seat in range(seats)],
        "stakes": [ANTE] * seats,
        "playing": list(range(seats)),
        "waiting": list(range(seats)),  # The seats that have yet to answer the highest stake, in turn.
        "history": [],
    }


def to_move(position: Position) -> list[int]:
    return [position["waiting"][0]]


def view(position: Position, seat: int) -> dict[str, Any]:
    public = {key: position[key] for key in ("stakes", "playing", "history")}
    return {"hand": position["hands"][seat], **public}


def legal_moves(position: Position, seat: int) -> list[str]:
    highest = max(position["stakes"])
    moves = ["call"]
    if highest < ANTE + RAISE * MAX_RAISES:
        moves.append("raise")
    if position["stakes"][seat] < highest:
        moves.append("fold")
    return moves


def play(position: Position, moves: dict[int, str], random: Random) -> Position:
    seat = position["waiting"].pop(0)
    move, stakes, playing = moves[seat], position["stakes"], position["playing"]
    position["history"].append({"seat": seat, "move": move})
    if move == "fold":
        playing.remove(seat)
    elif move == "call":
        stakes[seat] = max(stakes)
    else:
        stakes[seat] = max(stakes) + RAISE
        at = playing.index(seat)
        position["waiting"] = playing[at + 1 :] + playing[:at]
    return position


def strength(hand: list[str]) -> tuple[list[int], list[int]]:
    """The sizes of the hand's groups of equal rank, then their ranks. The better hand compares as greater."""
    ranks = [RANKS.index(card.split("-")[0]) for card in hand]
    groups = sorted(((ranks.count(rank), rank) for rank in set(ranks)), reverse=True)
    return [size for size, _ in groups], [rank for _, rank in groups]


def result(position: Position) -> tuple[list[float], str] | None:
    if position["waiting"]:
        return None
    hands, stakes, playing = position["hands"], position["stakes"], position["playing"]
    best = max(strength(hands[seat]) for seat in playing)
    winners = [seat for seat in playing if strength(hands[seat]) == best]
    share = sum(stakes) / len(winners)
    scores = [(share if seat in winners else 0) - stake for seat, stake in enumerate(stakes)]
    names = " and ".join(f"seat {seat}" for seat in winners)
    return scores, f"The pot of {sum(stakes)} chips went to {names}."


def show(position: Position) -> str:
    last_moves = {entry["seat"]: entry["move"] for entry in position["history"]}
    return "\n".join(
        f"seat {seat}  stake {position['stakes'][seat]}  {last_moves.get(seat, ''):5}  {', '.join(hand)}"
        for seat, hand in enumerate(position["hands"])
    )
