/** An alpha-beta search. It looks one move ahead, then two, and so on, while it has time. */
final class Search {
  /** The search goes no deeper. If it has the time to get there, its games can be repeated. */
  static final long DEPTH = Math.round(Evaluation.setting("DEPTH", 100));
  /** The value of a certain win inside the search. */
  static final double CERTAIN = Double.POSITIVE_INFINITY;
  /** The score that is reported for it. */
  static final double WIN = 1_000_000;

  private final Protocol.Turn turn;
  private final Rules rules;
  private final double reserveMs;
  private long nodes;
  private boolean outOfTime;

  Search(Protocol.Turn turn) {
    this.turn = turn;
    // Half of the time stays unused. That is a safety margin, and credit for later moves.
    reserveMs = turn.timeLeftMs() / 2;
    rules = new Rules(turn);
  }

  /** Searches made-up positions, so that the JIT compiler does its work before any move's clock. */
  static void warmUp() {
    Protocol.rehearse();
    for (int round = 0; round < 300; round++) {
      int[][] board = new int[2 + round % 7][2 + round % 5];
      board[1][1] = -1;
      String game = round % 2 == 0 ? "chain-reaction" : "domineering";
      new Search(Protocol.madeUpTurn(game, board, 4)).bestMove();
    }
  }

  /** Returns the best move that the search finds, and reports on the search in the move's info. */
  int[] bestMove() {
    Rules.Position position = rules.position(turn);
    int[] moves = rules.legalMoves(position);
    int depth = 0;
    double score = Evaluation.evaluate(rules, position);
    while (depth < DEPTH && Double.isFinite(score)) {
      double value = moveBestToFront(position, moves, depth + 1);
      if (outOfTime) {
        break;
      }
      depth++;
      score = value;
    }
    turn.setInfo("depth", depth);
    turn.setInfo("nodes", nodes);
    turn.setInfo("score", Math.max(-WIN, Math.min(score, WIN)));
    if (Double.isInfinite(score)) {
      turn.setInfo("proven", score > 0 ? "win" : "lose");
    }
    return new int[] {moves[0] / rules.cols, moves[0] % rules.cols};
  }

  /**
   * Returns the best move's value. The best move so far goes first, so even an unfinished round can
   * only improve on it.
   */
  private double moveBestToFront(Rules.Position position, int[] moves, int depth) {
    double alpha = -CERTAIN;
    for (int index = 0; index < moves.length && alpha < CERTAIN && !outOfTime; index++) {
      int move = moves[index];
      double value = -negamax(rules.after(position, move), depth - 1, -CERTAIN, -alpha);
      if (value > alpha && !outOfTime) {
        alpha = value;
        System.arraycopy(moves, 0, moves, 1, index);
        moves[0] = move;
      }
    }
    return alpha;
  }

  /**
   * Returns how good the position is for the player to move, looking depth moves ahead.
   *
   * <p>That player can get alpha elsewhere, and the opponent can hold them to beta elsewhere. So
   * only a value between the two needs to be exact. Once the time is up, the value means nothing.
   */
  private double negamax(Rules.Position position, int depth, double alpha, double beta) {
    // Reading the clock costs more than a position on a small board does.
    int interval = position.cells.length < 200 ? 16 : 1;
    if (++nodes % interval == 0 && turn.timeLeftMs() < reserveMs) {
      outOfTime = true;
    }
    if (depth == 0) {
      return position.wipedOut ? -CERTAIN : Evaluation.evaluate(rules, position);
    }
    // Without a move the player has lost, and alpha stays as it is.
    for (int move : rules.legalMoves(position)) {
      // What is good for the opponent is just as bad for the player.
      alpha = Math.max(alpha, -negamax(rules.after(position, move), depth - 1, -beta, -alpha));
      if (alpha >= beta || outOfTime) {
        break;
      }
    }
    return alpha;
  }
}
