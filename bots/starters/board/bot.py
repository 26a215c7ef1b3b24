"""Your bot. Change choose_move, and then try it in one of two ways:
- On a competition's site, upload the whole folder and play a practice game.
- If the referee is installed, run this in the folder: referee test suite.toml

print() is safe anywhere. The site shows its text beside a practice game, and
`referee play` shows it if you add --show-stderr.
"""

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

    turn.time_left_ms()        how much of the budget is left now
    turn.set_info("depth", 3)  notes a number or a text about this move, for the log and the replay
    """
    return turn.legal[int(next(turn.random) * len(turn.legal))]


def decline(game: str, rows: int, cols: int) -> "str | None":
    """Return None to play this game on this board, or else a text that says why you will not."""
    return None


if __name__ == "__main__":
    play(choose_move, decline)
