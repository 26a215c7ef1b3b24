import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Talks to the referee. You should not need to change this file.
 *
 * <p>The JIT compiler's threads run on your clock. So bot.toml keeps the compiler off this class
 * and Clock, whose loops call no large library method. Turn and your code are compiled as usual.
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

    private final Map<String, String> info = new LinkedHashMap<>();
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

    /** Returns the budget, less the CPU time of the whole bot since its previous answer. */
    double timeLeftMs() {
      return budgetMs - Clock.usedMs();
    }

    /** Notes a number about this move, for the log and the replay. */
    void setInfo(String name, double number) {
      if (number == (long) number) {
        info.put(name, Long.toString((long) number));
      } else {
        // JSON has no NaN and no infinity, so they become null.
        info.put(name, Double.isFinite(number) ? Double.toString(number) : "null");
      }
    }

    /** Notes a text about this move, for the log and the replay. */
    void setInfo(String name, String text) {
      info.put(name, text == null ? "null" : quote(text));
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
        int rows = Integer.parseInt(message.getOrDefault("rows", "0"));
        int cols = Integer.parseInt(message.getOrDefault("cols", "0"));
        String reason = Strategy.decline(game, rows, cols);
        if (reason == null) {
          strategy = new Strategy();
          send(referee, "{\"type\":\"ready\",\"reuse\":true}");
        } else {
          send(referee, "{\"type\":\"unsupported\",\"detail\":".concat(quote(reason)).concat("}"));
        }
      } else if (type.equals("turn")) {
        Turn turn = new Turn(game, message);
        send(referee, answer(strategy.chooseMove(turn), turn));
      }
    }
  }

  private static void send(PrintStream referee, String line) {
    Clock.restart();
    referee.println(line);
    referee.flush();
  }

  /** Returns a turn of player 1 on this board, whose budget starts now. It is for warming up. */
  static Turn madeUpTurn(String game, int[][] board, int budgetMs) {
    String line = "{'player':1,'legal':[[0,0]],'seed':1}";
    Map<String, String> message = fields(line.replace('\'', '"'));
    message.put("board", Arrays.deepToString(board));
    message.put("budget_ms", Integer.toString(budgetMs));
    Clock.restart();
    return new Turn(game, message);
  }

  /** Answers a made-up turn, so that Java loads its classes before the first move's clock runs. */
  private static void warmUp() {
    Clock.warmUp();
    Turn turn = madeUpTurn("", new int[1][1], 10);
    turn.setInfo("time\n", turn.timeLeftMs());
    turn.setInfo("text", "");
    answer(turn.legal[(int) turn.nextRandom()], turn);
  }

  /**
   * Reads and answers many made-up turns, so that the JIT compiler is done with the library
   * methods that this class calls. A bot that uses up short moves needs that before its first game.
   */
  static void rehearse() {
    String rows = Arrays.deepToString(new int[4][4]);
    String template = "{'board':ROWS,'player':1,'legal':ROWS,'budget_ms':10,'seed':1}\n";
    // Java compiles a method after 200 to 2,000 calls.
    String script = template.replace("ROWS", rows).replace('\'', '"').repeat(3000);
    var bytes = new ByteArrayInputStream(script.getBytes(StandardCharsets.UTF_8));
    var nobody = new PrintStream(OutputStream.nullOutputStream());
    try (var input = new BufferedReader(new InputStreamReader(bytes, StandardCharsets.UTF_8))) {
      for (String line = input.readLine(); line != null; line = input.readLine()) {
        Turn turn = new Turn("", fields(line));
        turn.setInfo("time", turn.timeLeftMs());
        turn.setInfo("length", line.length());
        send(nobody, answer(turn.legal[0], turn));
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static String answer(int[] move, Turn turn) {
    // Joining with + would cost tens of milliseconds of linking.
    var out = new StringBuilder("{\"type\":\"move\",\"move\":").append(Arrays.toString(move));
    String before = ",\"info\":{";
    for (Map.Entry<String, String> field : turn.info.entrySet()) {
      out.append(before).append(quote(field.getKey())).append(':').append(field.getValue());
      before = ",";
    }
    return out.append(turn.info.isEmpty() ? "}" : "}}").toString();
  }

  /** Returns the text as a JSON string, in ASCII. */
  private static String quote(String text) {
    var out = new StringBuilder("\"");
    for (char c : text.toCharArray()) {
      if (c < ' ' || c > '~' || c == '"' || c == '\\') {
        String digits = Integer.toHexString(c);
        out.append("\\u").append("0000", digits.length(), 4).append(digits);
      } else {
        out.append(c);
      }
    }
    return out.append('"').toString();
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
