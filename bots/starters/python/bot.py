"""Your bot. Change choose_move, then try it in this folder: referee play . @grandpa"""

import lookahead
from protocol import Move, Turn, play


def choose_move(turn: Turn) -> Move:
    """Return one of turn.legal.

    turn.game       "chain-reaction", "domineering", ...
    turn.board      board[row][col]: 0 is empty, and otherwise the sign is the owner
    turn.player     you: 1 or -1
    turn.legal      the moves that you may make, such as [row, col]
    turn.budget_ms  the CPU time that this move may take
    turn.random     next(turn.random) is a number in [0, 1); the same seed gives the same ones
    turn.memory     a dict for your own use, empty at the start of each game

    print() is safe: its text goes to stderr, which `referee play --show-stderr` shows.
    """
    # To beat grandpa, replace the next line with: return best_move(turn)
    return turn.legal[int(next(turn.random) * len(turn.legal))]


def best_move(turn: Turn) -> Move:
    """Look one move ahead, and return the move that leaves the best board."""

    def value(move: Move) -> float:
        board = lookahead.after(turn.game, turn.board, turn.player, move)
        return lookahead.score(turn.game, board, turn.player)

    return max(turn.legal, key=value)


if __name__ == "__main__":
    play(choose_move)
