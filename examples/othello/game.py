"""Othello: a board game in which a player may have to pass. rules.md has the rules in words."""

from __future__ import annotations

from typing import Any

Position = dict[str, Any]
Board = list[list[int]]
Move = list[int]

NAME = "othello"
KIND = "board"
OPTIONS = {"rows": 8, "cols": 8}

PASS: Move = []
DIRECTIONS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]


def check_options(options: dict[str, Any]) -> str | None:
    if options["rows"] not in (4, 6, 8) or options["cols"] not in (4, 6, 8):
        return "rows and cols must each be 4, 6 or 8"
    return None


def check_position(position: Position) -> str | None:
    if any(cell not in (0, 1, -1) for row in position["board"] for cell in row):
        return "each cell must be 0, 1 or -1"
    return None


def start(options: dict[str, Any]) -> Position:
    board = [[0] * options["cols"] for _ in range(options["rows"])]
    row, col = options["rows"] // 2, options["cols"] // 2
    board[row - 1][col] = board[row][col - 1] = 1
    board[row - 1][col - 1] = board[row][col] = -1
    return {"board": board, "player": 1}


def flips(board: Board, player: int, row: int, col: int) -> list[tuple[int, int]]:
    """List the discs that would turn over if the player put a disc on this cell."""
    flipped: list[tuple[int, int]] = []
    for down, right in DIRECTIONS:
        line: list[tuple[int, int]] = []
        r, c = row + down, col + right
        while 0 <= r < len(board) and 0 <= c < len(board[0]) and board[r][c] != 0:
            if board[r][c] == player:
                flipped += line
                break
            line.append((r, c))
            r, c = r + down, c + right
    return flipped


def can_place(board: Board, player: int) -> bool:
    return any(flips(board, player, row, col) for row, col in empty_cells(board))


def empty_cells(board: Board) -> list[Move]:
    return [[row, col] for row, cells in enumerate(board) for col, cell in enumerate(cells) if cell == 0]


def legal_moves(position: Position) -> list[Move]:
    board, player = position["board"], position["player"]
    return [[row, col] for row, col in empty_cells(board) if flips(board, player, row, col)] or [PASS]


def play(position: Position, move: Move) -> Position:
    board, player = [row.copy() for row in position["board"]], position["player"]
    if move != PASS:
        row, col = move
        for r, c in [(row, col), *flips(board, player, row, col)]:
            board[r][c] = player
    return {"board": board, "player": -player}


def result(position: Position) -> tuple[int, str] | None:
    board, player = position["board"], position["player"]
    if can_place(board, player) or can_place(board, -player):
        return None
    black, white = sum(row.count(1) for row in board), sum(row.count(-1) for row in board)
    winner = 0 if black == white else 1 if black > white else -1
    return winner, f"Black has {black} discs, and White has {white}."
