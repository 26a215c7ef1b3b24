// Your bot. Change chooseMove, and then try it in one of two ways:
// - On a competition's site, upload the whole folder and play a practice game.
// - If the referee is installed, run this in the folder: referee test suite.toml
//
// System.out is safe anywhere. The site shows its text beside a practice game, and
// `referee play` shows it if you add --show-stderr.

/** Each game gets a new Strategy, so keep what you want to remember in its fields. */
final class Strategy {
  /**
   * Returns your move, or null to resign. The game's rules say what its views and moves look like.
   *
   * <p>Read a view as in {@code turn.view.get("hand").get(0).asInt()}. Json.java shows how to build
   * a move, and Protocol.java explains the rest of a Turn.
   *
   * <p>turn.timeLeftMs() is how much of the budget is left now, and turn.setInfo("depth", 3) notes
   * a number or a text about this move, for the log and the replay.
   */
  Json chooseMove(Protocol.Turn turn) {
    if (turn.legal == null) {
      System.out.println(
          "This game lists no legal moves, so you must write a move in Strategy.java.");
      return null;
    }
    return turn.legal.get((int) (turn.nextRandom() * turn.legal.size()));
  }

  /** Returns null to play this game with these options, or else a text that says why not. */
  static String decline(String game, Json options, int seats) {
    return null;
  }
}
