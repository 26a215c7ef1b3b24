"""Tic-tac-toe for the Python kit, with the board and the moves of the built-in game."""

NAME = "python-tic-tac-toe"
KIND = "board"


def start(options):
    return {"board": [[0] * 3 for _ in range(3)], "player": 1}


def legal_moves(position):
    return [[row, col] for row in range(3) for col in range(3) if position["board"][row][col] == 0]


def play(position, move):
    row, col = move
    position["board"][row][col] = position["player"]
    position["player"] *= -1
    return position


def result(position):
    board = position["board"]
    columns = [[row[col] for row in board] for col in range(3)]
    diagonals = [[board[n][n] for n in range(3)], [board[n][2 - n] for n in range(3)]]
    for player in (1, -1):
        if [player] * 3 in board + columns + diagonals:
            return player
    return None if legal_moves(position) else 0
