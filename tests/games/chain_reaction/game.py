"""Chain Reaction for the Python kit, with the board and the moves of the built-in game."""

NAME = "python-chain-reaction"
KIND = "board"
OPTIONS = {"rows": 9, "cols": 6}
OPENING_PLIES = 4


def check_options(options):
    if not (2 <= options["rows"] <= 32 and 2 <= options["cols"] <= 32):
        return "rows and cols must be from 2 to 32"
    return None


def check_position(position):
    if result(position) is None and full_cells(position["board"]):
        return "a cell is full"
    return None


def start(options):
    return {"board": [[0] * options["cols"] for _ in range(options["rows"])], "player": 1}


def cells(board):
    return [(row, col) for row in range(len(board)) for col in range(len(board[0]))]


def neighbours(board, row, col):
    around = [(row - 1, col), (row, col - 1), (row, col + 1), (row + 1, col)]
    return [(r, c) for r, c in around if 0 <= r < len(board) and 0 <= c < len(board[0])]


def full_cells(board):
    crowded = [(row, col) for row, col in cells(board) if abs(board[row][col]) >= 2]
    return [(row, col) for row, col in crowded if abs(board[row][col]) >= len(neighbours(board, row, col))]


def orbs(board, player):
    return sum(abs(cell) for row in board for cell in row if cell * player > 0)


def legal_moves(position):
    board = position["board"]
    return [[row, col] for row, col in cells(board) if board[row][col] * position["player"] >= 0]


def play(position, move):
    board, mover = position["board"], position["player"]
    board[move[0]][move[1]] += mover
    while wave := full_cells(board):
        for row, col in wave:
            for r, c in neighbours(board, row, col):
                board[row][col] -= mover
                board[r][c] = (abs(board[r][c]) + 1) * mover
        if orbs(board, -mover) == 0:
            break
    return {"board": board, "player": -mover}


def result(position):
    board, mover = position["board"], -position["player"]
    # The first move leaves the opponent without an orb too, but does not win.
    return mover if orbs(board, -mover) == 0 and orbs(board, mover) >= 2 else None
