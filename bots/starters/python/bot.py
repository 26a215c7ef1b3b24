"""Your bot. Change choose_move, and then try it in one of two ways:
- On a competition's site, upload the whole folder and play a practice game.
- If the referee is installed, run this in the folder: referee play . @grandpa

print() is safe anywhere. The site shows its text beside a practice game, and
`referee play` shows it if you add --show-stderr.
"""

import lookahead
import search
from protocol import Move, Turn, play

# Change False to True, and the bot looks several moves ahead with search.py.
USE_SEARCH = False


def choose_move(turn: Turn) -> Move:
    """Return one of turn.legal.

    turn.game       "chain-reaction", "domineering", ...
    turn.board      board[row][col]: 0 is empty, and otherwise the sign is the owner
    turn.player     you: 1 or -1
    turn.legal      the moves that you may make, such as [row, col]
    turn.budget_ms  the CPU time that this move may take
    turn.random     next(turn.random) is a number in [0, 1); the same seed gives the same ones
    turn.memory     a dict for your own use, empty at the start of each game

    turn.time_left_ms()        how much of the budget is left now
    turn.set_info("depth", 3)  notes a number or a text about this move, for the log and the replay
    """
    if USE_SEARCH:
        return search.best_move(turn)
    # To beat grandpa, replace the next line with: return best_move(turn)
    return turn.legal[int(next(turn.random) * len(turn.legal))]


def best_move(turn: Turn) -> Move:
    """Look one move ahead, and return the move that leaves the best board."""

    def value(move: Move) -> float:
        board = lookahead.after(turn.game, turn.board, turn.player, move)
        return lookahead.score(turn.game, board, turn.player)

    return max(turn.legal, key=value)


def decline(game: str, rows: int, cols: int) -> "str | None":
    """Return None to play this game on this board, or else a text that says why you will not."""
    if USE_SEARCH and game not in lookahead.GAMES:
        return "its search knows only Chain Reaction and Domineering"
    return None


if __name__ == "__main__":
    play(choose_move, decline)
