// Both threads take one mutex, and change what it guards.
// verdict: true
// fields: Account::lock

#include "harness.h"

struct LINE Account {
  pthread_mutex_t lock;
  long balance;
} account = {PTHREAD_MUTEX_INITIALIZER, 0};

static long work(int thread) {
  unsigned long state = 1;
  for (int i = 0; i < batch; ++i) {
    pthread_mutex_lock(&account.lock);  // contended
    account.balance += thread;
    pthread_mutex_unlock(&account.lock);
    state = stir(state, 30);
  }
  return batch;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
