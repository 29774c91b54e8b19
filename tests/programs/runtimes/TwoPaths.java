// Tiny calls along two fixed paths, so that a stack which mixes them is impossible. The left path
// does three times as much work as the right. Takes the seconds to run for.
public class TwoPaths {
  interface Step {
    long take(long value);
  }

  static volatile long sink;

  static long leftLeaf(long value) {
    return value * 31 + (value >>> 7);
  }

  static long leftInner(long value) {
    return leftLeaf(value) ^ leftLeaf(value + 1);
  }

  static long left(long value) {
    for (int round = 0; round < 2000; round++) value = leftInner(value);
    return value;
  }

  static long rightLeaf(long value) {
    return value * 17 + (value >>> 5);
  }

  static long rightInner(long value) {
    return rightLeaf(value) ^ rightLeaf(value + 1);
  }

  static long right(long value) {
    for (int round = 0; round < 2000; round++) value = rightInner(value);
    return value;
  }

  static void runFor(long steps, Step step) {
    while (steps-- > 0) sink = step.take(sink);
  }

  public static void main(String[] arguments) {
    System.out.println("ready");
    long end = System.nanoTime() + (long) (Double.parseDouble(arguments[0]) * 1e9);
    while (System.nanoTime() < end) {
      runFor(210, TwoPaths::left);
      runFor(70, TwoPaths::right);
    }
  }
}
