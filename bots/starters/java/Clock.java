import com.sun.management.OperatingSystemMXBean;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;

/**
 * The clock that the referee counts. You should not need to change this file.
 *
 * <p>Java's own clock for a process moves in steps of 10 ms, so this one adds up the exact times
 * that Linux keeps for each thread. The coarse total fills in for threads and children that ended.
 */
final class Clock {
  /** A reading costs about 0.1 ms, so for this long the time on the wall is added to the last. */
  private static final long FRESH_NANOS = 1_000_000;

  private static final byte[] text = new byte[1024];
  private static final RandomAccessFile process = open("/proc/self/stat");
  private static RandomAccessFile[] threads = {};
  /** Each thread's time at the last reading, in nanoseconds. */
  private static long[] threadNanos = {};

  private static long endedNanos;
  private static long readNanos;
  private static long readAt;
  private static long answeredAtNanos;

  private Clock() {}

  /** Starts the next move's time. */
  static synchronized void restart() {
    read();
    answeredAtNanos = readNanos;
  }

  /** Returns the CPU time that the whole bot has used since restart. */
  static synchronized double usedMs() {
    if (System.nanoTime() - readAt > FRESH_NANOS) {
      read();
    }
    return (readNanos + Math.min(System.nanoTime() - readAt, FRESH_NANOS) - answeredAtNanos) / 1e6;
  }

  private static void read() {
    // Reading this file also makes Linux bring the calling thread's time up to date.
    int length = load(process);
    if (length <= 0) {
      var system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
      readNanos = system.getProcessCpuTime();
    } else {
      // The numbers follow the program's name. "man proc" lists them.
      int at = length - 1;
      while (text[at] != ')') {
        at--;
      }
      long coarseNanos = sum(at, 12, 15) * 10_000_000;
      if (sum(at, 18, 18) != threads.length || !readThreads()) {
        findThreads();
      }
      long livingNanos = 0;
      for (long nanos : threadNanos) {
        livingNanos += nanos;
      }
      readNanos = Math.max(Math.max(readNanos, coarseNanos), livingNanos + endedNanos);
      endedNanos = readNanos - livingNanos;
    }
    readAt = System.nanoTime();
  }

  /** Returns false if one of the threads has ended. */
  private static boolean readThreads() {
    boolean allLive = true;
    for (int index = 0; index < threads.length; index++) {
      if (load(threads[index]) > 0) {
        threadNanos[index] = sum(0, 0, 0);
      } else {
        allLive = false;
      }
    }
    return allLive;
  }

  private static void findThreads() {
    readThreads();
    for (int index = 0; index < threads.length; index++) {
      if (load(threads[index]) <= 0) {
        endedNanos += threadNanos[index];
      }
      close(threads[index]);
    }
    String[] ids = new File("/proc/self/task").list();
    threads = new RandomAccessFile[ids == null ? 0 : ids.length];
    threadNanos = new long[threads.length];
    for (int index = 0; index < threads.length; index++) {
      threads[index] = open("/proc/self/task/".concat(ids[index]).concat("/schedstat"));
    }
    readThreads();
  }

  /** Adds up the numbers in text that are first to last spaces behind the index at. */
  private static long sum(int at, int first, int last) {
    long total = 0;
    long number = 0;
    for (int spaces = 0; spaces <= last; at++) {
      if (text[at] == ' ') {
        total += spaces++ >= first ? number : 0;
        number = 0;
      } else {
        number = number * 10 + text[at] - '0';
      }
    }
    return total;
  }

  /** Reads the file into text and returns its length, or 0 if it cannot be read. */
  private static int load(RandomAccessFile file) {
    if (file == null) {
      return 0;
    }
    try {
      file.seek(0);
      return file.read(text);
    } catch (IOException threadHasEnded) {
      return 0;
    }
  }

  private static RandomAccessFile open(String path) {
    try {
      return new RandomAccessFile(path, "r");
    } catch (IOException missing) {
      return null;
    }
  }

  private static void close(RandomAccessFile file) {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException failure) {
      throw new IllegalStateException(failure);
    }
  }

  /** Takes the rare paths once, so that Java loads their classes before the first move. */
  static synchronized void warmUp() {
    read();
    findThreads();
  }
}
