import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

/** On its turn, keeps as many MiB alive as its argument says, replaces them often, and resigns. */
public final class Heap {
  private Heap() {}

  private static int deep(int depth) {
    return depth == 0 ? (new int[0])[depth] : deep(depth - 1) + 1;
  }

  /** Without an argument, it throws from deep in a search. */
  public static void main(String[] args) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in));
    input.readLine();
    System.out.println("{\"type\":\"ready\"}");
    input.readLine();
    if (args.length == 0) {
      System.err.print("thinking\n".repeat(1000));
      deep(500);
    }
    byte[][] live = new byte[1024 * Integer.parseInt(args[0])][];
    for (int at = 0; at < 6 * live.length; at++) {
      live[at % live.length] = new byte[1008];
    }
    System.out.println("{\"type\":\"resign\"}");
  }
}
