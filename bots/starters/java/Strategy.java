/**
 * Your bot. Change chooseMove, then try it in this folder: {@code referee play . @grandpa}
 *
 * <p>Each game gets a new Strategy, so keep what you want to remember in its fields. System.out is
 * safe: its text goes to stderr, which {@code referee play --show-stderr} shows.
 */
final class Strategy {
  /** Returns one of turn.legal. Protocol.java explains the rest of a Turn. */
  int[] chooseMove(Protocol.Turn turn) {
    return turn.legal[(int) (turn.nextRandom() * turn.legal.length)];
  }
}
