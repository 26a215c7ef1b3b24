"""Trails: three seats move at once, on a board of hexagons. rules.md has the rules in words."""

from __future__ import annotations

import math
from random import Random
from typing import Any

Position = dict[str, Any]
Cell = list[int]

NAME = "trails"
KIND = "general"
SEATS = 3
OPTIONS = {"radius": 4}
SECRETS = False  # So there is no need for a function `view`: every bot gets the whole position.
CHANCE = False

STEPS = {"E": (1, 0), "SE": (0, 1), "SW": (-1, 1), "W": (-1, 0), "NW": (0, -1), "NE": (1, -1)}
COLOURS = ["#0072b2", "#d55e00", "#009e73"]
HEXAGON = "0,-11 9.5,-5.5 9.5,5.5 0,11 -9.5,5.5 -9.5,-5.5"


def check_options(options: dict[str, Any], seats: int) -> str | None:
    return None if 1 <= options["radius"] <= 12 else "radius must be from 1 to 12"


def start(options: dict[str, Any], seats: int, random: Random) -> Position:
    radius = options["radius"]
    corners = [[radius, 0], [-radius, radius], [0, -radius]]
    return {"radius": radius, "trails": [[corner] for corner in corners], "crashes": [], "riding": [0, 1, 2]}


def on_board(position: Position, x: int, y: int) -> bool:
    return bool(max(abs(x), abs(y), abs(x + y)) <= position["radius"])


def is_free(position: Position, cell: Cell) -> bool:
    taken = [position["crashes"], *position["trails"]]
    return on_board(position, *cell) and not any(cell in cells for cells in taken)


def next_cell(position: Position, seat: int, move: str) -> Cell:
    x, y = position["trails"][seat][-1]
    return [x + STEPS[move][0], y + STEPS[move][1]]


def to_move(position: Position) -> list[int]:
    return list(position["riding"])


def legal_moves(position: Position, seat: int) -> list[str]:
    return [move for move in STEPS if is_free(position, next_cell(position, seat, move))]


def play(position: Position, moves: dict[int, str], random: Random) -> Position:
    targets = {seat: next_cell(position, seat, move) for seat, move in moves.items()}
    for seat, cell in targets.items():
        if list(targets.values()).count(cell) == 1:
            position["trails"][seat].append(cell)
        else:
            position["riding"].remove(seat)
            if cell not in position["crashes"]:
                position["crashes"].append(cell)
    position["riding"] = [seat for seat in position["riding"] if legal_moves(position, seat)]
    return position


def result(position: Position) -> tuple[list[int], str] | None:
    riding = position["riding"]
    if len(riding) > 1:
        return None
    scores = [len(trail) + (seat in riding) for seat, trail in enumerate(position["trails"])]
    return scores, f"Seat {riding[0]} is the last one riding." if riding else "Nobody is left riding."


def board_rows(position: Position) -> list[list[Cell]]:
    span = range(-position["radius"], position["radius"] + 1)
    return [[[x, y] for x in span if on_board(position, x, y)] for y in span]


def show(position: Position) -> str:
    """The seats are A, B and C, and their trails are a, b and c."""
    marks = {(x, y): "*" for x, y in position["crashes"]}
    for seat, trail in enumerate(position["trails"]):
        for x, y in trail:
            marks[x, y] = "ABC"[seat] if [x, y] == trail[-1] else "abc"[seat]
    lines = [" ".join(marks.get((x, y), ".") for x, y in row) for row in board_rows(position)]
    return "\n".join(line.center(4 * position["radius"] + 1).rstrip() for line in lines)


def centre(cell: Cell) -> str:
    return f"{20 * cell[0] + 10 * cell[1]},{10 * math.sqrt(3) * cell[1]:.1f}"


def show_svg(position: Position) -> str:
    shapes = []
    for row in board_rows(position):
        for cell in row:
            fill = "#333" if cell in position["crashes"] else "#e4e4e4"
            move_there = f'transform="translate({centre(cell)})"'
            shapes.append(f'<polygon {move_there} points="{HEXAGON}" fill="{fill}"/>')
    for seat, trail in enumerate(position["trails"]):
        points, colour = " ".join(map(centre, trail)), COLOURS[seat]
        fill = colour if seat in position["riding"] else "#777"
        shapes.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="6"/>'
            f'<g transform="translate({centre(trail[-1])})"><circle r="7" fill="{fill}" stroke="{colour}"/>'
            f'<text y="3.5" text-anchor="middle" font-size="10" fill="white">{seat}</text></g>'
        )
    half = 20 * position["radius"] + 12
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{-half} {-half} {2 * half} {2 * half}" '
        f'font-family="sans-serif" stroke-linejoin="round" stroke-linecap="round">{"".join(shapes)}</svg>'
    )
