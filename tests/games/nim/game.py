"""A game without a board, for the Python kit. Two seats take one or two in turn, and the last one wins."""

NAME = "pile"
KIND = "general"
SEATS = [2]
SECRETS = False
CHANCE = False


def start(options, seats, random):
    return {"pile": 8, "seat": 0}


def to_move(position):
    return [position["seat"]]


def legal_moves(position, seat):
    return [{"take": count} for count in (1, 2) if count <= position["pile"]]


def play(position, moves, random):
    seat = position["seat"]
    return {"pile": position["pile"] - moves[seat]["take"], "seat": 1 - seat}


def result(position):
    return None if position["pile"] else [position["seat"], 1 - position["seat"]]
