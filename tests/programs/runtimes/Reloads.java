import java.io.InputStream;
import java.lang.invoke.MethodHandles;

// Loads, runs and unloads two classes of the same shape in turn, so that each gets the memory that
// the other had. Each has a caller of its own. Takes the seconds to run for.
public class Reloads {
  static volatile long sink;

  public static class Even implements Runnable {
    static void spin() {
      for (int round = 0; round < 1000; round++) sink += round;
    }

    public void run() {
      for (int round = 0; round < 4000; round++) spin();
    }
  }

  public static class Odd implements Runnable {
    static void spin() {
      for (int round = 0; round < 1000; round++) sink -= round;
    }

    public void run() {
      for (int round = 0; round < 4000; round++) spin();
    }
  }

  static Runnable load(String name) throws Exception {
    try (InputStream file = Reloads.class.getResourceAsStream("Reloads$" + name + ".class")) {
      Class<?> loaded =
          MethodHandles.lookup().defineHiddenClass(file.readAllBytes(), true).lookupClass();
      return (Runnable) loaded.getConstructor().newInstance();
    }
  }

  static void runEven() throws Exception {
    load("Even").run();
  }

  static void runOdd() throws Exception {
    load("Odd").run();
  }

  public static void main(String[] arguments) throws Exception {
    long end = System.nanoTime() + (long) (Double.parseDouble(arguments[0]) * 1e9);
    while (System.nanoTime() < end) {
      runEven();
      System.gc();
      runOdd();
      System.gc();
    }
  }
}
