import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Talks to the referee. You should not need to change this file.
 *
 * <p>The JIT compiler's threads run on your clock. So bot.toml keeps the compiler off this class,
 * whose loops call no large library method. Turn and your own code are compiled as usual.
 */
public final class Protocol {
  /** What a bot knows when it is to move. */
  static final class Turn {
    /** The game: "chain-reaction", "domineering" and so on. */
    final String game;
    /** In board[row][col], 0 is empty, and otherwise the sign is the owner. */
    final int[][] board;
    /** You: 1 or -1. */
    final int player;
    /** The moves that you may make, such as {row, col}. */
    final int[][] legal;
    /** The CPU time that this move may take; infinite without a clock. */
    final double budgetMs;

    private long randomState;

    private Turn(String game, Map<String, String> message) {
      this.game = game;
      board = matrix(message.get("board"));
      player = Integer.parseInt(message.get("player"));
      legal = matrix(message.get("legal"));
      String budget = message.getOrDefault("budget_ms", "null");
      budgetMs = budget.equals("null") ? Double.POSITIVE_INFINITY : Double.parseDouble(budget);
      randomState = Long.parseLong(message.get("seed"));
    }

    /** Returns a number in [0, 1). The same seed gives the same ones. */
    double nextRandom() {
      // SplitMix64: the numbers that the referee would send, without asking for them.
      randomState += 0x9e3779b97f4a7c15L;
      long z = (randomState ^ (randomState >>> 30)) * 0xbf58476d1ce4e5b9L;
      z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
      return ((z ^ (z >>> 31)) >>> 11) * 0x1p-53;
    }
  }

  private Protocol() {}

  /** Plays games until the referee closes stdin. */
  public static void main(String[] args) throws IOException {
    // Any other text on stdout would forfeit the game, so System.out is sent to stderr.
    PrintStream referee = System.out;
    System.setOut(System.err);

    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    warmUp();
    String game = null;
    Strategy strategy = null;
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      Map<String, String> message = fields(line);
      String type = text(message.getOrDefault("type", ""));
      if (type.equals("start")) {
        game = text(message.get("game"));
        strategy = new Strategy();
        referee.println("{\"type\":\"ready\",\"reuse\":true}");
      } else if (type.equals("turn")) {
        referee.println(answer(strategy.chooseMove(new Turn(game, message))));
      }
      referee.flush();
    }
  }

  /** Answers a made-up turn, so that Java loads its classes before the first move's clock runs. */
  private static void warmUp() {
    String line = "{'board':[[0]],'player':1,'legal':[[0,0]],'budget_ms':10,'seed':1}";
    Turn turn = new Turn("", fields(line.replace('\'', '"')));
    answer(turn.legal[(int) turn.nextRandom()]);
  }

  private static String answer(int[] move) {
    // Joining with + would cost tens of milliseconds of linking.
    return "{\"type\":\"move\",\"move\":".concat(Arrays.toString(move)).concat("}");
  }

  /** Splits a JSON object into the names of its own fields and the JSON text of their values. */
  private static Map<String, String> fields(String object) {
    Map<String, String> fields = new HashMap<>();
    String name = "";
    int start = object.indexOf('{') + 1;
    int depth = 0;
    boolean quoted = false;
    for (int at = start; at < object.length(); at++) {
      char c = object.charAt(at);
      if (quoted) {
        quoted = c != '"';
        at += c == '\\' ? 1 : 0;
      } else if (c == '"') {
        quoted = true;
      } else if (depth == 0 && c == ':') {
        name = text(object.substring(start, at).trim());
        start = at + 1;
      } else if (depth == 0 && (c == ',' || c == '}')) {
        fields.put(name, object.substring(start, at).trim());
        start = at + 1;
      } else if (c == '{' || c == '[') {
        depth++;
      } else if (c == '}' || c == ']') {
        depth--;
      }
    }
    return fields;
  }

  /** Returns what stands between the quotes of a string. */
  private static String text(String json) {
    return json.startsWith("\"") ? json.substring(1, json.length() - 1) : "";
  }

  /** Reads an array of arrays of integers. */
  private static int[][] matrix(String json) {
    List<int[]> rows = new ArrayList<>();
    int[] row = new int[json.length()];
    int length = 0;
    int sign = 1;
    boolean inNumber = false;
    // The outer brackets are skipped, so each ] ends a row, even the empty one of a pass.
    for (int at = 1; at < json.length() - 1; at++) {
      char c = json.charAt(at);
      boolean isDigit = c >= '0' && c <= '9';
      if (isDigit && inNumber) {
        row[length - 1] = row[length - 1] * 10 + sign * (c - '0');
      } else if (isDigit) {
        row[length++] = sign * (c - '0');
      } else if (c == ']') {
        rows.add(Arrays.copyOf(row, length));
        length = 0;
      } else {
        sign = c == '-' ? -1 : 1;
      }
      inNumber = isDigit;
    }
    return rows.toArray(new int[0][]);
  }
}
