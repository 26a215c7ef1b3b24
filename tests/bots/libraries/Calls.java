import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;

/** Makes ordinary library calls, and then resigns. */
public final class Calls {
  private Calls() {}

  /** Answers until stdin ends. */
  public static void main(String[] args) throws IOException {
    File.createTempFile("book", null);
    Files.createTempDirectory("book");
    ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    var input = new BufferedReader(new InputStreamReader(System.in));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      boolean isStart = line.contains("\"start\"");
      System.out.println(isStart ? "{\"type\":\"ready\"}" : "{\"type\":\"resign\"}");
    }
  }
}
