// The writer's stores are far enough apart for the store buffer to hide them. The reader pays.
// verdict: false
// fields: Channel::heartbeat Channel::mask

#include "harness.h"

struct LINE Channel {
  APART volatile long heartbeat;
  APART volatile unsigned long mask;
} channel;

static long work(int thread) {
  unsigned long state = 1;
  if (thread == 0) {
    for (int i = 0; i < batch / 20; ++i) {
      state = stir(state, 100);
      channel.heartbeat = i;  // contended
    }
    return batch / 20 * 50;
  }
  for (int i = 0; i < batch; ++i) {
    const struct Channel* source = &channel + zero_after(state);
    state = stir(state ^ source->mask, 2);  // contended
    KEEP(source);
  }
  return batch;
}

int main(int argc, char** argv) { return run_two_threads(argc, argv, work); }
