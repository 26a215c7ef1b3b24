"""Your bot. Change choose_move, and then try it in one of two ways:
- On a competition's site, upload the whole folder and play a practice game.
- If the referee is installed, run this in the folder: referee test suite.toml

print() is safe anywhere. The site shows its text beside a practice game, and
`referee play` shows it if you add --show-stderr.
"""

from typing import Any

from protocol import Move, Turn, play


def choose_move(turn: Turn) -> Move:
    """Return your move, or None to resign. The game's rules say what its views and moves look like.

    turn.game       the name of the game
    turn.options    a dict of the options that the user set; the game's defaults are not in it
    turn.seats      the number of seats
    turn.seat       yours, counted from 0
    turn.view       what the game lets you see
    turn.legal      the moves that you may make, or None if the game does not list them
    turn.position   the whole state, or None in a game with chance or secrets
    turn.budget_ms  the CPU time that this move may take
    turn.random     next(turn.random) is a number in [0, 1); the same seed gives the same ones
    turn.memory     a dict for your own use, empty at the start of each game

    turn.time_left_ms()        how much of the budget is left now
    turn.set_info("depth", 3)  notes a number or a text about this move, for the log and the replay
    """
    if turn.legal is None:
        print("This game lists no legal moves, so you must write a move in choose_move in bot.py.")
        return None
    return turn.legal[int(next(turn.random) * len(turn.legal))]


def decline(game: str, options: dict[str, Any], seats: int) -> "str | None":
    """Return None to play this game with these options, or else a text that says why you will not."""
    return None


if __name__ == "__main__":
    play(choose_move, decline)
