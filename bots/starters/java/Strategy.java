// Your bot. Change chooseMove, and then try it in one of two ways:
// - On a competition's site, upload the whole folder and play a practice game.
// - If the referee is installed, run this in the folder: referee play . @grandpa
//
// System.out is safe anywhere. The site shows its text beside a practice game, and
// `referee play` shows it if you add --show-stderr.

/** Each game gets a new Strategy, so keep what you want to remember in its fields. */
final class Strategy {
  // Change false to true, and the bot looks several moves ahead with Search.java.
  static final boolean USE_SEARCH = false;

  // This runs once, before the first game's clock starts.
  static {
    if (USE_SEARCH) {
      Search.warmUp();
    }
  }

  /**
   * Returns one of turn.legal. Protocol.java explains the rest of a Turn.
   *
   * <p>turn.timeLeftMs() is how much of the budget is left now, and turn.setInfo("depth", 3) notes
   * a number or a text about this move, for the log and the replay.
   */
  int[] chooseMove(Protocol.Turn turn) {
    if (USE_SEARCH) {
      return new Search(turn).bestMove();
    }
    return turn.legal[(int) (turn.nextRandom() * turn.legal.length)];
  }

  /** Returns null to play this game on this board, or else a text that says why not. */
  static String decline(String game, int rows, int cols) {
    if (USE_SEARCH && !Rules.knows(game)) {
      return "its search knows only Chain Reaction and Domineering";
    }
    return null;
  }
}
