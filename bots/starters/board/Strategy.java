// Your bot. Change chooseMove, and then try it in one of two ways:
// - On a competition's site, upload the whole folder and play a practice game.
// - If the referee is installed, run this in the folder: referee test suite.toml
//
// System.out is safe anywhere. The site shows its text beside a practice game, and
// `referee play` shows it if you add --show-stderr.

/** Each game gets a new Strategy, so keep what you want to remember in its fields. */
final class Strategy {
  /**
   * Returns one of turn.legal. Protocol.java explains the rest of a Turn.
   *
   * <p>turn.timeLeftMs() is how much of the budget is left now, and turn.setInfo("depth", 3) notes
   * a number or a text about this move, for the log and the replay.
   */
  int[] chooseMove(Protocol.Turn turn) {
    return turn.legal[(int) (turn.nextRandom() * turn.legal.length)];
  }

  /** Returns null to play this game on this board, or else a text that says why not. */
  static String decline(String game, int rows, int cols) {
    return null;
  }
}
