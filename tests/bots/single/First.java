package my.bots;

import java.util.Scanner;

/** Plays the first legal move, after making 400 MB of garbage that has time to grow old. */
public final class First {
  static int[][] kept;

  /** Plays one game. */
  public static void main(String[] args) {
    for (int round = 0; round < 25; round++) {
      kept = null;
      kept = new int[20000][200];
    }
    Scanner lines = new Scanner(System.in);
    while (lines.hasNextLine()) {
      String line = lines.nextLine();
      if (line.contains("\"start\"")) {
        System.out.println("{\"type\":\"ready\"}");
      } else if (line.contains("\"turn\"")) {
        String move = line.split("\"legal\":\\[")[1].split("]")[0];
        System.out.println("{\"type\":\"move\",\"move\":" + move + "]}");
      }
    }
  }
}
