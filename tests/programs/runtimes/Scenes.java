import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.zip.Deflater;

// Ways to run that an unwinder could trip over. Takes the name of one, and the seconds to run for.
public class Scenes {
  static volatile long sink;
  static long end;

  static boolean goesOn() {
    return System.nanoTime() < end;
  }

  static void spin(long rounds) {
    for (long round = 0; round < rounds; round++) sink += round;
  }

  static void recurse(int depth) {
    if (depth > 0) recurse(depth - 1);
    else while (goesOn()) spin(100_000);
    sink++;
  }

  static void compress() {
    byte[] input = new byte[1 << 18];
    new java.util.Random(1).nextBytes(input);
    byte[] output = new byte[2 * input.length];
    while (goesOn()) {
      Deflater deflater = new Deflater();
      deflater.setInput(input);
      deflater.finish();
      sink += deflater.deflate(output);
      deflater.end();
    }
  }

  static void copyOnce(long[] from, long[] to, int length) {
    System.arraycopy(from, 0, to, 0, length);
  }

  static void copy() {
    long[] from = new long[4096];
    long[] to = new long[4096];
    while (goesOn()) {
      for (int length = 2048; length < 4096; length++) copyOnce(from, to, length);
    }
  }

  static void fail(int depth) {
    if (depth == 0) throw new IllegalStateException();
    fail(depth - 1);
  }

  static void raise() {
    while (goesOn()) {
      try {
        fail(4);
      } catch (IllegalStateException expected) {
        sink++;
      }
    }
  }

  static class Shape {
    void draw(boolean isLast) {
      if (isLast) afterLoading();
    }
  }

  static class Late extends Shape {
    @Override
    void draw(boolean isLast) {}
  }

  // Loading the subclass makes the JVM give up the compiled callers, which wait here meanwhile.
  static void afterLoading() {
    sink += new Late().hashCode();
    while (goesOn()) spin(100_000);
  }

  static void drawOnce(Shape shape, boolean isLast) {
    shape.draw(isLast);
  }

  static void deoptimise() {
    Shape shape = new Shape();
    for (int round = 0; round <= 50_000; round++) drawOnce(shape, round == 50_000);
  }

  static void yieldAt(int depth) {
    if (depth > 0) yieldAt(depth - 1);
    else Thread.yield();
    spin(20_000);
  }

  static void virtualThreads() throws Exception {
    ExecutorService threads =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    Runnable task =
        () -> {
          while (goesOn()) yieldAt(6);
        };
    threads.submit(task).get();
  }

  public static void main(String[] arguments) throws Exception {
    end = System.nanoTime() + (long) (Double.parseDouble(arguments[1]) * 1e9);
    switch (arguments[0]) {
      case "recurse" -> recurse(1500);
      case "compress" -> compress();
      case "copy" -> copy();
      case "raise" -> raise();
      case "deoptimise" -> deoptimise();
      case "virtual" -> virtualThreads();
      default -> throw new IllegalArgumentException(arguments[0]);
    }
  }
}
