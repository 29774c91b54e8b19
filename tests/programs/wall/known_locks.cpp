// Locks whose names, waiters and holders are known. Most modes print "waited NANOSECONDS" by the
// program's own clock. A comment of the form "mark: NAME" lets tests find a line.
//
// Usage: known_locks heap|wrapped|nested|rwlock|sharded|brief|deadlock|join|condition|pool [COUNT]

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <thread>
#include <vector>

#include <pthread.h>
#include <unistd.h>

#define APART __attribute__((noinline))

using Clock = std::chrono::steady_clock;
using std::chrono::microseconds;

static std::atomic<bool> is_over;
static std::atomic<long> waited;
static volatile long sink;

APART static void crunch(long rounds) {
  for (long round = 0; round < rounds; ++round) sink = sink * 3 + 1;
}

APART static void work_for(long length) {
  for (const auto end = Clock::now() + microseconds(length); Clock::now() < end;) crunch(3000);
}

struct Stopwatch {
  Clock::time_point start = Clock::now();
  void stop() { waited += (Clock::now() - start).count(); }
};

struct Ledger {
  long entries = 0;
  std::mutex audit;
  std::mutex guard;
  std::shared_mutex index;
};

APART void post(Ledger* ledger) {
  Stopwatch watch;
  const std::lock_guard lock(ledger->guard);  // mark: post
  watch.stop();
  ++ledger->entries;
}

APART void rebalance(Ledger* ledger) {
  work_for(2000);
  const std::lock_guard lock(ledger->guard);
  work_for(8000);  // mark: rebalance
  ++ledger->entries;
}

APART void write_audit(Ledger* ledger) {
  const std::lock_guard lock(ledger->audit);
  usleep(8000);
  ++ledger->entries;
}

APART void close_books(Ledger* ledger) {
  const std::lock_guard lock(ledger->guard);
  write_audit(ledger);
  ++ledger->entries;
}

APART void look_up(Ledger* ledger) {
  const std::shared_lock lock(ledger->index);
  sink = ledger->entries;
}

APART void reindex(Ledger* ledger) {
  const std::lock_guard lock(ledger->index);
  usleep(8000);
  ++ledger->entries;
}

class Mutex {
 public:
  APART void Lock() { pthread_mutex_lock(&native_); }
  APART void Unlock() { pthread_mutex_unlock(&native_); }

 private:
  pthread_mutex_t native_ = PTHREAD_MUTEX_INITIALIZER;
};

struct Store {
  long size = 0;
  Mutex table_lock;
};

APART void put(Store* store) {
  store->table_lock.Lock();
  ++store->size;
  store->table_lock.Unlock();
}

APART void flush(Store* store) {
  store->table_lock.Lock();
  usleep(8000);
  store->table_lock.Unlock();
  ++store->size;
}

struct Shard {
  long count = 0;
  std::mutex latch;
} shards[64];

APART void touch(int shard, int length) {
  const std::lock_guard lock(shards[shard].latch);
  if (length > 0) usleep(length);
  ++shards[shard].count;
}

APART void work_outside() { crunch(300); }

std::mutex left_fork;
std::mutex right_fork;

APART void left_first() {
  const std::lock_guard first(left_fork);
  usleep(50000);
  const std::lock_guard second(right_fork);  // mark: left_first
  sink = 1;
}

APART void right_first() {
  const std::lock_guard first(right_fork);
  usleep(50000);
  const std::lock_guard second(left_fork);
  sink = 2;
}

struct Mailbox {
  std::mutex guard;
  std::condition_variable has_mail;
} mailbox;

APART void await_mail() {
  std::unique_lock lock(mailbox.guard);
  if (!is_over) mailbox.has_mail.wait(lock);
  sink = 3;
}

APART void send_mail() {
  const std::lock_guard lock(mailbox.guard);
  mailbox.has_mail.notify_all();
  sink = 4;
}

// `waiter` runs again and again in a thread of its own, while this one runs `holder`.
template <typename Waiter, typename Holder>
void contend(Waiter waiter, Holder holder, int pause = 500) {
  std::thread other([&] {
    for (; !is_over; pause > 0 ? usleep(pause) : 0) waiter();
  });
  for (const auto end = Clock::now() + std::chrono::seconds(1); Clock::now() < end;) {
    holder();
    if (pause > 0) usleep(pause);
  }
  is_over = true;
  send_mail();
  other.join();
  printf("waited %ld\n", waited.load());
}

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  const auto ledger = std::make_unique<Ledger>();
  const auto store = std::make_unique<Store>();
  if (mode == "heap") contend([&] { post(ledger.get()); }, [&] { rebalance(ledger.get()); });
  if (mode == "nested") contend([&] { post(ledger.get()); }, [&] { close_books(ledger.get()); });
  if (mode == "rwlock") contend([&] { look_up(ledger.get()); }, [&] { reindex(ledger.get()); });
  if (mode == "wrapped") contend([&] { put(store.get()); }, [&] { flush(store.get()); });
  if (mode == "condition") contend(await_mail, [] { usleep(8000), send_mail(); });
  if (mode == "sharded") {
    std::atomic<int> next = 0;
    contend([&] { touch(next % 64, 0); }, [&] { touch(++next % 64, 5000); });
  }
  if (mode == "brief") {
    const auto round = [] { touch(0, 0), work_outside(); };
    contend(round, round, 0);
  }
  if (mode == "deadlock" || mode == "join") {
    alarm(1);
    if (mode == "join") left_fork.lock();
    std::thread other(right_first);
    if (mode == "deadlock") left_first();
    other.join();
  }
  if (mode == "pool") {
    std::vector<std::thread> pool(argc > 2 ? atoi(argv[2]) : 100);
    for (std::thread& worker : pool) worker = std::thread(await_mail);
    for (int round = 0; round < (argc > 3 ? atoi(argv[3]) : 50); ++round) {
      work_for(5000);
      usleep(15000);
    }
    is_over = true;
    send_mail();
    for (std::thread& worker : pool) worker.join();
  }
}
