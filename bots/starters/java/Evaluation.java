/** How good a position is for the player who is to move. Search asks where it stops looking. */
final class Evaluation {
  // These weights are first guesses. Find better ones, and add features of your own.

  // Chain Reaction:
  /** An orb. */
  static final double ORB = setting("ORB", 1);
  /** A cell in a corner. */
  static final double CORNER = setting("CORNER", 1);
  /** A cell on an edge. */
  static final double EDGE = setting("EDGE", 1);
  /** A cell that is one orb short of overflowing. */
  static final double PRIMED = setting("PRIMED", 1);
  /** An orb next to a primed cell of the other player. */
  static final double THREATENED = setting("THREATENED", -1);

  // Domineering:
  /** A legal move. */
  static final double MOVES = setting("MOVES", 1);
  /** A domino that fits if the other player never moves again. */
  static final double ROOM = setting("ROOM", 1);
  /** A domino that fits whatever the other player does. */
  static final double SAFE = setting("SAFE", 1);

  private Evaluation() {}

  /** Reads a number from the environment variable of this name, if that is set. */
  static double setting(String name, double fallback) {
    String text = System.getenv(name);
    return text == null ? fallback : Double.parseDouble(text);
  }

  /** Returns what the player to move has, less what the opponent has. Higher is better. */
  static double evaluate(Rules rules, Rules.Position position) {
    if (rules.isDomineering) {
      return dominoesValue(rules, position.cells, position.player)
          - dominoesValue(rules, position.cells, -position.player);
    }
    return position.player * orbsValue(rules, position.cells);
  }

  /** Returns the value of player 1's cells, less that of player -1's. */
  private static double orbsValue(Rules rules, int[] cells) {
    double total = 0;
    for (int cell = 0; cell < cells.length; cell++) {
      if (cells[cell] == 0) {
        continue;
      }
      int owner = cells[cell] > 0 ? 1 : -1;
      boolean isThreatened = false;
      for (int next : rules.neighbours[cell]) {
        isThreatened |= cells[next] == -owner * (rules.capacity(next) - 1);
      }
      int orbs = Math.abs(cells[cell]);
      double value = ORB * orbs;
      value += rules.capacity(cell) == 2 ? CORNER : 0;
      value += rules.capacity(cell) == 3 ? EDGE : 0;
      value += orbs == rules.capacity(cell) - 1 ? PRIMED : 0;
      value += isThreatened ? THREATENED * orbs : 0;
      total += owner * value;
    }
    return total;
  }

  /** Returns the value for a player, whose dominoes lie along lines: columns for 1, rows for -1. */
  private static double dominoesValue(Rules rules, int[] cells, int player) {
    int lines = player == 1 ? rules.cols : rules.rows;
    int length = player == 1 ? rules.rows : rules.cols;
    int along = player == 1 ? rules.cols : 1;
    int across = player == 1 ? 1 : rules.cols;
    int moves = 0;
    int room = 0;
    int safe = 0;
    for (int line = 0; line < lines; line++) {
      // How many cells in a row are empty, and how many are also out of the other player's reach.
      int empty = 0;
      int sheltered = 0;
      for (int step = 0; step < length; step++) {
        int cell = line * across + step * along;
        if (cells[cell] != 0) {
          empty = 0;
          sheltered = 0;
          continue;
        }
        boolean isOpen =
            (line > 0 && cells[cell - across] == 0)
                || (line < lines - 1 && cells[cell + across] == 0);
        empty++;
        sheltered = isOpen ? 0 : sheltered + 1;
        moves += empty >= 2 ? 1 : 0;
        room += empty % 2 == 0 ? 1 : 0;
        safe += sheltered > 0 && sheltered % 2 == 0 ? 1 : 0;
      }
    }
    return MOVES * moves + ROOM * room + SAFE * safe;
  }
}
