"""The rules of Chain Reaction and Domineering, and a quick guess at how good a board is."""

import math
from functools import cache
from itertools import product

from protocol import Board, Move

Cell = tuple[int, int]

GAMES = ("chain-reaction", "domineering")


def legal_moves(game: str, board: Board, player: int) -> list[Move]:
    """List the moves of `player`, in the referee's order. A player who has none has lost."""
    rows, cols = len(board), len(board[0])
    if game == "chain-reaction":
        return [[r, c] for r in range(rows) for c in range(cols) if board[r][c] * player >= 0]
    down, right = (1, 0) if player == 1 else (0, 1)
    return [
        [r, c]
        for r in range(rows - down)
        for c in range(cols - right)
        if board[r][c] == 0 and board[r + down][c + right] == 0
    ]


def try_move(game: str, board: Board, player: int, move: Move) -> tuple[Board, bool]:
    """Return the board after the legal `move`, and whether it took the opponent's last orb."""
    board = [cells[:] for cells in board]
    if game == "chain-reaction":
        return board, _add_orb(board, player, move)
    if game == "domineering":
        _lay_domino(board, player, move)
        return board, False
    raise ValueError(f"lookahead.py does not know the rules of {game}")


def after(game: str, board: Board, player: int, move: Move) -> Board:
    """Return a new board: the one after `player` makes the legal `move`."""
    return try_move(game, board, player, move)[0]


def score(game: str, board: Board, player: int) -> float:
    """Guess how good `board` is for `player`, who has just moved. Higher is better."""
    if game == "domineering":
        return _room(board, player) - _room(board, -player)
    return _chain_reaction_score(board, player)


@cache
def neighbours(rows: int, cols: int) -> dict[Cell, list[Cell]]:
    """Map each cell to those next to it. In Chain Reaction it overflows at that many orbs."""
    return {
        (row, col): [
            (r, c)
            for r, c in ((row - 1, col), (row, col - 1), (row, col + 1), (row + 1, col))
            if 0 <= r < rows and 0 <= c < cols
        ]
        for row, col in product(range(rows), range(cols))
    }


def _has_orbs(board: Board, player: int) -> bool:
    return max(map(max, board)) > 0 if player == 1 else min(map(min, board)) < 0


def _add_orb(board: Board, player: int, move: Move) -> bool:
    """Change the board, and return whether the move wins."""
    around = neighbours(len(board), len(board[0]))
    row, col = move
    board[row][col] += player
    changed = {(row, col)}
    while full := [(r, c) for r, c in changed if abs(board[r][c]) >= len(around[r, c])]:
        changed = set(full)
        for row, col in full:
            board[row][col] -= player * len(around[row, col])
            for r, c in around[row, col]:
                board[r][c] = player * (abs(board[r][c]) + 1)
                changed.add((r, c))
        # A chain that has taken every orb may never come to rest.
        if not _has_orbs(board, -player):
            return True
    return False


def _chain_reaction_score(board: Board, player: int) -> float:
    """Count the orbs that `player` would still have after the opponent's most harmful chain."""
    around = neighbours(len(board), len(board[0]))
    mine = {(r, c): abs(board[r][c]) for r, c in around if board[r][c] * player > 0}
    if not _has_orbs(board, -player) and sum(mine.values()) > 1:
        return math.inf
    # These cells are one orb short, so a chain that reaches one runs on through it.
    primed = {(r, c) for r, c in around if abs(board[r][c]) == len(around[r, c]) - 1}
    worst_loss = 0
    triggers = primed - mine.keys()
    while triggers:
        reached = {triggers.pop()}
        overflowing = list(reached)
        while overflowing:
            new = set(around[overflowing.pop()]) - reached
            reached |= new
            overflowing += new & primed
        triggers -= reached
        worst_loss = max(worst_loss, sum(mine.get(cell, 0) for cell in reached))
    # Between equal boards, prefer more cells that are ready to strike.
    return sum(mine.values()) - worst_loss + len(primed & mine.keys()) / len(around)


def _lay_domino(board: Board, player: int, move: Move) -> None:
    row, col = move
    board[row][col] = player
    if player == 1:
        board[row + 1][col] = player
    else:
        board[row][col + 1] = player


def _room(board: Board, player: int) -> int:
    """Count the dominoes that `player` could lay if the opponent never moved again."""
    lines = zip(*board) if player == 1 else board
    return sum("".join("x" if cell else "." for cell in line).count("..") for line in lines)
