// Half a second in one compiled method.
public class Spin {
  static long mix(long seed) {
    for (int turn = 0; turn < 1000000; turn++) seed = seed * 31 + (seed >>> 7);
    return seed;
  }

  public static void main(String[] arguments) {
    long seed = 1;
    for (int round = 0; round < 500; round++) seed = mix(seed);
    System.out.println(seed);
  }
}
