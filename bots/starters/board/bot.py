"""Your bot. Change choose_move, then try it in this folder: referee test suite.toml"""

from protocol import Move, Turn, play


def choose_move(turn: Turn) -> Move:
    """Return one of turn.legal.

    turn.game       the name of the game, whose rules say what the cells and the moves mean
    turn.board      board[row][col], with row 0 on top
    turn.player     you: 1 or -1
    turn.legal      the moves that you may make: each a list of up to four numbers, or [] for a pass
    turn.budget_ms  the CPU time that this move may take
    turn.random     next(turn.random) is a number in [0, 1); the same seed gives the same ones
    turn.memory     a dict for your own use, empty at the start of each game

    print() is safe: its text goes to stderr, which `referee play --show-stderr` shows.
    """
    return turn.legal[int(next(turn.random) * len(turn.legal))]


if __name__ == "__main__":
    play(choose_move)
