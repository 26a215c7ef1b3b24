import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Talks to the referee. You should not need to change this file.
 *
 * <p>The JIT compiler's threads run on your clock. So bot.toml keeps the compiler off this class,
 * Json and Clock. Turn and your own code are compiled as usual.
 */
public final class Protocol {
  private static final String WRONG_PROTOCOL =
      "this bot speaks only protocol 2, and board games use protocol 1; "
          + "name its own game with --game";

  /** What a bot knows when it is to move. */
  static final class Turn {
    /** The name of the game. */
    final String game;
    /** An object with the options that the user set. The game's defaults are not in it. */
    final Json options;
    /** The number of seats. */
    final int seats;
    /** Yours, counted from 0. */
    final int seat;
    /** What the game lets you see. */
    final Json view;
    /** The moves that you may make; null if the game does not list them. */
    final List<Json> legal;
    /** The whole state. Its isNull() is true in a game with chance or secrets. */
    final Json position;
    /** The CPU time that this move may take; infinite without a clock. */
    final double budgetMs;

    private final Map<String, Json> info = new LinkedHashMap<>();
    private long randomState;

    private Turn(Json start, Json message) {
      game = start.get("game").asString();
      options = start.get("options");
      seats = start.get("seats").asInt();
      seat = message.get("seat").asInt();
      view = message.get("view");
      legal = message.get("legal").isNull() ? null : message.get("legal").asList();
      position = message.get("position");
      Json budget = message.get("budget_ms");
      budgetMs = budget.isNull() ? Double.POSITIVE_INFINITY : budget.asDouble();
      randomState = message.get("seed").asLong();
    }

    /** Returns the budget, less the CPU time of the whole bot since its previous answer. */
    double timeLeftMs() {
      return budgetMs - Clock.usedMs();
    }

    /** Notes a number or a text about this move, for the log and the replay. */
    void setInfo(String name, Object value) {
      info.put(name, Json.of(value));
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
    Json start = null;
    Strategy strategy = null;
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      if (line.isBlank()) {
        continue;
      }
      Json message = Json.parse(line);
      String type = message.get("type").asString();
      if (type.equals("start") && message.get("protocol").asInt() != 2) {
        send(referee, refusal(WRONG_PROTOCOL));
      } else if (type.equals("start")) {
        start = message;
        String game = start.get("game").asString();
        String reason = Strategy.decline(game, start.get("options"), start.get("seats").asInt());
        if (reason == null) {
          strategy = new Strategy();
          send(referee, "{\"type\":\"ready\",\"protocol\":2,\"reuse\":true}");
        } else {
          send(referee, refusal(reason));
        }
      } else if (type.equals("turn")) {
        Turn turn = new Turn(start, message);
        send(referee, answer(strategy.chooseMove(turn), turn));
      }
    }
  }

  private static void send(PrintStream referee, String line) {
    Clock.restart();
    referee.println(line);
    referee.flush();
  }

  private static String refusal(String reason) {
    return Json.of(Map.of("type", "unsupported", "detail", reason)).toString();
  }

  /** Answers a made-up turn, so that Java loads its classes before the first move's clock runs. */
  private static void warmUp() {
    String line =
        "{'game':'','seats':1,'seat':0,'legal':[{'a':[0.5,true,null,'\\u00e9']}],"
            + "'budget_ms':10,'seed':1}";
    Json message = Json.parse(line.replace('\'', '"'));
    Turn turn = new Turn(message, message);
    Clock.warmUp();
    turn.setInfo("time", turn.timeLeftMs());
    answer(turn.legal.get((int) turn.nextRandom()), turn);
  }

  private static String answer(Json move, Turn turn) {
    if (move == null) {
      return "{\"type\":\"resign\"}";
    }
    // Joining with + would cost tens of milliseconds of linking.
    String info = turn.info.isEmpty() ? "" : ",\"info\":".concat(Json.of(turn.info).toString());
    return "{\"type\":\"move\",\"move\":".concat(move.toString()).concat(info).concat("}");
  }
}
