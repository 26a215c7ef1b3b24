"""Two rounds of sealed bids, for the Python kit. It lists no moves, and a seat scores the sum of its bids."""

NAME = "auction"
KIND = "general"
SEATS = [3, 1, 2, 4]


def start(options, seats, random):
    return {"round": 0, "totals": [0] * seats}


def to_move(position):
    return list(range(len(position["totals"])))


def view(position, seat):
    return position


def check_move(position, seat, move):
    return None if type(move) is int and 0 <= move <= 9 else "a bid is a digit"


def play(position, moves, random):
    totals = [total + (moves[seat] or 0) for seat, total in enumerate(position["totals"])]
    return {"round": position["round"] + 1, "totals": totals}


def result(position):
    return position["totals"] if position["round"] == 2 else None
