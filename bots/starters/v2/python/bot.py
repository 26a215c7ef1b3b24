"""Your bot. Change choose_move, then try it in this folder: referee test suite.toml"""

from protocol import Move, Turn, play


def choose_move(turn: Turn) -> Move:
    """Return your move, or None to resign. The game's rules say what its views and moves look like.

    turn.game       the name of the game
    turn.options    the options that the game was given, as a dict
    turn.seats      the number of seats
    turn.seat       yours, counted from 0
    turn.view       what the game lets you see
    turn.legal      the moves that you may make, or None if the game does not list them
    turn.position   the whole state, or None if the game does not give it
    turn.budget_ms  the CPU time that this move may take
    turn.random     next(turn.random) is a number in [0, 1); the same seed gives the same ones
    turn.memory     a dict for your own use, empty at the start of each game

    print() is safe: its text goes to stderr, which `referee play --show-stderr` shows.
    """
    if turn.legal is None:
        print("This game lists no legal moves, so you must write a move in choose_move in bot.py.")
        return None
    return turn.legal[int(next(turn.random) * len(turn.legal))]


if __name__ == "__main__":
    play(choose_move)
