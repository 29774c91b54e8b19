import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.CountDownLatch;

// Threads that each wait in another way, at the end of calls that are known. Takes the seconds to
// run for.
public class Waiters {
  interface Wait {
    void run() throws Exception;
  }

  static final Object held = new Object();

  static void sleeps() throws Exception {
    Thread.sleep(1_000_000);
  }

  static void waits() throws Exception {
    Object monitor = new Object();
    synchronized (monitor) {
      monitor.wait();
    }
  }

  static void parks() throws Exception {
    new CountDownLatch(1).await();
  }

  static void locks() {
    synchronized (held) {
      held.notify();
    }
  }

  static void accepts() throws Exception {
    new ServerSocket(0, 1, InetAddress.getLoopbackAddress()).accept();
  }

  static void descend(int depth, Wait wait) throws Exception {
    if (depth == 0) wait.run();
    else descend(depth - 1, wait);
  }

  static void start(String name, Wait wait) {
    Runnable body =
        () -> {
          try {
            // These calls get the method compiled, so that the wait is under compiled frames.
            for (int round = 0; round < 20_000; round++) descend(3, () -> {});
            descend(5, wait);
          } catch (Exception problem) {
            throw new IllegalStateException(problem);
          }
        };
    Thread thread = new Thread(body, name);
    thread.setDaemon(true);
    thread.start();
  }

  public static void main(String[] arguments) throws Exception {
    synchronized (held) {
      start("sleeps", Waiters::sleeps);
      start("waits", Waiters::waits);
      start("parks", Waiters::parks);
      start("locks", Waiters::locks);
      start("accepts", Waiters::accepts);
      Thread.sleep(300);
      System.out.println("ready");
      Thread.sleep((long) (Double.parseDouble(arguments[0]) * 1000));
    }
  }
}
