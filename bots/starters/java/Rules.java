import java.util.Arrays;

/**
 * The rules of Chain Reaction and Domineering.
 *
 * <p>Cells are numbered row by row, as row * cols + col, and a move is the number of its cell.
 */
final class Rules {
  /** A board, and whose turn it is. */
  static final class Position {
    /** In a cell, 0 is empty, and otherwise the sign is the owner. */
    final int[] cells;
    /** Who is to move: 1 or -1. */
    final int player;
    /** Whether that player has lost their last orb. */
    final boolean wipedOut;

    Position(int[] cells, int player, boolean wipedOut) {
      this.cells = cells;
      this.player = player;
      this.wipedOut = wipedOut;
    }
  }

  final boolean isDomineering;
  final int rows;
  final int cols;
  /** The cells next to each cell. */
  final int[][] neighbours;

  static boolean knows(String game) {
    return game.equals("chain-reaction") || game.equals("domineering");
  }

  Rules(Protocol.Turn turn) {
    isDomineering = turn.game.equals("domineering");
    rows = turn.board.length;
    cols = turn.board[0].length;
    neighbours = new int[rows * cols][];
    for (int cell = 0; cell < neighbours.length; cell++) {
      neighbours[cell] = around(cell);
    }
  }

  private int[] around(int cell) {
    int[] found = new int[4];
    int count = 0;
    if (cell / cols > 0) {
      found[count++] = cell - cols;
    }
    if (cell % cols > 0) {
      found[count++] = cell - 1;
    }
    if (cell % cols < cols - 1) {
      found[count++] = cell + 1;
    }
    if (cell / cols < rows - 1) {
      found[count++] = cell + cols;
    }
    return Arrays.copyOf(found, count);
  }

  /** Returns the position in which the turn is to be played. */
  Position position(Protocol.Turn turn) {
    int[] cells = new int[rows * cols];
    for (int row = 0; row < rows; row++) {
      System.arraycopy(turn.board[row], 0, cells, row * cols, cols);
    }
    return new Position(cells, turn.player, false);
  }

  /** Returns the number of orbs at which a cell overflows. */
  int capacity(int cell) {
    return neighbours[cell].length;
  }

  /** Returns the moves in the referee's order. A player who has none has lost. */
  int[] legalMoves(Position position) {
    int[] moves = new int[rows * cols];
    int count = 0;
    for (int cell = 0; cell < moves.length && !position.wipedOut; cell++) {
      if (isDomineering ? fits(position, cell) : position.cells[cell] * position.player >= 0) {
        moves[count++] = cell;
      }
    }
    return Arrays.copyOf(moves, count);
  }

  /** Returns the position after a legal move. */
  Position after(Position position, int move) {
    int[] cells = position.cells.clone();
    boolean wipedOut = false;
    if (isDomineering) {
      cells[move] = position.player;
      cells[otherEnd(position.player, move)] = position.player;
    } else {
      wipedOut = addOrb(cells, position.player, move);
    }
    return new Position(cells, -position.player, wipedOut);
  }

  /** Player 1 lays dominoes upright, and player -1 lays them flat. */
  private int otherEnd(int player, int cell) {
    return player == 1 ? cell + cols : cell + 1;
  }

  private boolean fits(Position position, int cell) {
    boolean isInside = position.player == 1 ? cell / cols < rows - 1 : cell % cols < cols - 1;
    return isInside
        && position.cells[cell] == 0
        && position.cells[otherEnd(position.player, cell)] == 0;
  }

  /** Changes the cells, and returns whether the move takes the opponent's last orb. */
  private boolean addOrb(int[] cells, int player, int move) {
    cells[move] += player;
    if (Math.abs(cells[move]) < capacity(move)) {
      return false;
    }
    int[] full = new int[cells.length];
    full[0] = move;
    // Each round is one wave, in which all full cells overflow together.
    for (int count = 1; count > 0; ) {
      for (int index = 0; index < count; index++) {
        cells[full[index]] -= player * capacity(full[index]);
        for (int next : neighbours[full[index]]) {
          cells[next] = player * (Math.abs(cells[next]) + 1);
        }
      }
      count = 0;
      boolean opponentHasOrbs = false;
      for (int cell = 0; cell < cells.length; cell++) {
        opponentHasOrbs |= cells[cell] * player < 0;
        if (Math.abs(cells[cell]) >= capacity(cell)) {
          full[count++] = cell;
        }
      }
      if (!opponentHasOrbs) {
        return true;
      }
    }
    return false;
  }
}
