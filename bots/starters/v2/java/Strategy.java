/**
 * Your bot. Change chooseMove, then try it in this folder: {@code referee test suite.toml}
 *
 * <p>Each game gets a new Strategy, so keep what you want to remember in its fields. System.out is
 * safe: its text goes to stderr, which {@code referee play --show-stderr} shows.
 */
final class Strategy {
  /**
   * Returns your move, or null to resign. The game's rules say what its views and moves look like.
   *
   * <p>Read a view as in {@code turn.view.get("hand").get(0).asInt()}. Json.java shows how to build
   * a move, and Protocol.java explains the rest of a Turn.
   */
  Json chooseMove(Protocol.Turn turn) {
    if (turn.legal == null) {
      System.out.println(
          "This game lists no legal moves, so you must write a move in Strategy.java.");
      return null;
    }
    return turn.legal.get((int) (turn.nextRandom() * turn.legal.size()));
  }
}
