import java.util.TreeMap;

// Spends its time in String.compareTo, whose inlined code pushes a register in mid-method.
public class Compares {
  public static void main(String[] arguments) {
    TreeMap<String, Integer> counts = new TreeMap<>();
    long end = System.nanoTime() + 1_500_000_000L;
    for (int round = 0; round % 1000 != 0 || System.nanoTime() < end; round++) {
      counts.merge(Integer.toString(round % 2000 * 7919), 1, Integer::sum);
    }
  }
}
