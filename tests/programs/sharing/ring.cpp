// A ring buffer whose ends each keep a copy of the other's index, and seldom look at the real one.
// verdict: false
// fields: Ring::head Ring::tail

#include <atomic>

#include "harness.h"

constexpr size_t capacity = 1 << 16;

struct LINE Ring {
  APART std::atomic<size_t> head;
  APART std::atomic<size_t> tail;
  LINE int items[capacity];
};

Ring* ring = new Ring{};

// For long enough that looking at the other end's index is not contention of its own.
static long back_off() {
  KEEP(stir(1, 4 * batch));
  return 0;
}

static long produce(Ring& queue) {
  const size_t first = queue.head.load();
  if (first + batch > queue.tail.load() + capacity) return back_off();
  for (size_t next = first; next < first + batch; ++next) {
    queue.items[next % capacity] = 1;
    queue.head.store(next + 1);  // contended
  }
  return batch;
}

static long consume(Ring& queue) {
  const size_t first = queue.tail.load();
  if (first + batch > queue.head.load()) return back_off();
  for (size_t next = first; next < first + batch; ++next) {
    KEEP(queue.items[next % capacity]);
    queue.tail.store(next + 1);  // contended
  }
  return batch;
}

static long work(int thread) { return thread == 0 ? produce(*ring) : consume(*ring); }

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
