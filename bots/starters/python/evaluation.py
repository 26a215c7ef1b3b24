"""How good a position is for the player who is to move. search.py asks this where it stops looking."""

import os
from collections.abc import Sequence

from lookahead import neighbours
from protocol import Board


def setting(name: str, default: float) -> float:
    """Read a number from the environment variable `name`, if that is set."""
    return float(os.environ.get(name, default))


# These weights are first guesses. Find better ones, and add features of your own.
# Chain Reaction:
ORB = setting("ORB", 1)  # an orb
CORNER = setting("CORNER", 1)  # a cell in a corner
EDGE = setting("EDGE", 1)  # a cell on an edge
PRIMED = setting("PRIMED", 1)  # a cell that is one orb short of overflowing
THREATENED = setting("THREATENED", -1)  # an orb next to a primed cell of the other player
# Domineering:
MOVES = setting("MOVES", 1)  # a legal move
ROOM = setting("ROOM", 1)  # a domino that fits if the other player never moves again
SAFE = setting("SAFE", 1)  # a domino that fits whatever the other player does


def evaluate(game: str, board: Board, player: int) -> float:
    """Return what `player` has, less what the opponent has. Higher is better."""
    if game == "chain-reaction":
        return player * _orbs_value(board)
    columns = list(zip(*board))
    return player * (_dominoes_value(columns) - _dominoes_value(board))


def _orbs_value(board: Board) -> float:
    """The value of player 1's cells, less that of player -1's."""
    around = neighbours(len(board), len(board[0]))
    total = 0.0
    threatened = set()
    for (row, col), others in around.items():
        if board[row][col] == 0:
            continue
        owner, orbs = (1 if board[row][col] > 0 else -1), abs(board[row][col])
        value = ORB * orbs
        if len(others) == 2:
            value += CORNER
        elif len(others) == 3:
            value += EDGE
        if orbs == len(others) - 1:
            value += PRIMED
            threatened.update([(r, c) for r, c in others if board[r][c] * owner < 0])
        total += owner * value
    return total + THREATENED * sum(board[r][c] for r, c in threatened)


def _dominoes_value(lines: Sequence[Sequence[int]]) -> float:
    """The value for the player whose dominoes lie along these lines, which are columns or rows."""
    wall = [1] * len(lines[0])
    walled = [wall, *lines, wall]
    moves = room = safe = 0
    for before, line, behind in zip(walled, lines, walled[2:]):
        # How many cells in a row are empty, and how many are also out of the other player's reach.
        empty = sheltered = 0
        for one_side, cell, other_side in zip(before, line, behind):
            if cell:
                empty = sheltered = 0
                continue
            empty += 1
            sheltered = sheltered + 1 if one_side and other_side else 0
            moves += empty >= 2
            room += empty % 2 == 0
            safe += sheltered > 0 and sheltered % 2 == 0
    return MOVES * moves + ROOM * room + SAFE * safe
