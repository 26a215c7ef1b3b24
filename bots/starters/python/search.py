"""An alpha-beta search. It looks one move ahead, then two, and so on, while it has time."""

import math

from evaluation import evaluate, setting
from lookahead import legal_moves, try_move
from protocol import Board, Move, Turn

# The search goes no deeper than this. If it has the time to get there, its games can be repeated.
DEPTH = round(setting("DEPTH", 100))
# The score that is reported for a certain win. Inside the search that is infinity.
WIN = 1_000_000


class OutOfTime(Exception):
    """Ends the search from however deep it is."""


class Search:
    """The search for one move."""

    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        self.nodes = 0
        # Half of the time stays unused. That is a safety margin, and credit for later moves.
        self.reserve_ms = turn.time_left_ms() / 2

    def move_value(
        self, board: Board, player: int, move: Move, depth: int, alpha: float, beta: float
    ) -> float:
        """How good `move` is for `player`, looking `depth` moves ahead with this one."""
        if self.turn.time_left_ms() < self.reserve_ms:
            raise OutOfTime
        self.nodes += 1
        board, has_won = try_move(self.turn.game, board, player, move)
        # What is good for the opponent is just as bad for the player.
        return math.inf if has_won else -self.negamax(board, -player, depth - 1, -beta, -alpha)

    def negamax(self, board: Board, player: int, depth: int, alpha: float, beta: float) -> float:
        """How good `board` is for `player`, who is to move.

        The player can get `alpha` elsewhere, and the opponent can hold them to `beta` elsewhere.
        So only a value between the two needs to be exact.
        """
        if depth == 0:
            return evaluate(self.turn.game, board, player)
        # Without a move the player has lost, and alpha stays as it is.
        for move in legal_moves(self.turn.game, board, player):
            alpha = max(alpha, self.move_value(board, player, move, depth, alpha, beta))
            if alpha >= beta:
                break
        return alpha


def best_move(turn: Turn) -> Move:
    """Return the best move that the search finds, and report on the search in the move's info."""
    search = Search(turn)
    moves = list(turn.legal)
    depth, score = 0, evaluate(turn.game, turn.board, turn.player)
    try:
        while depth < DEPTH and math.isfinite(score):
            alpha = -math.inf
            # The best move so far goes first, so even an unfinished round can only improve on it.
            for index, move in enumerate(moves.copy()):
                value = search.move_value(turn.board, turn.player, move, depth + 1, alpha, math.inf)
                if value > alpha:
                    alpha = value
                    moves.insert(0, moves.pop(index))
                if alpha == math.inf:
                    break
            depth, score = depth + 1, alpha
    except OutOfTime:
        pass
    turn.set_info("depth", depth)
    turn.set_info("nodes", search.nodes)
    turn.set_info("score", max(-WIN, min(score, WIN)))
    if math.isinf(score):
        turn.set_info("proven", "win" if score > 0 else "lose")
    return moves[0]
