// The quiet writer and its reader start after 126 threads that mostly sleep.
// verdict: false
// fields: Channel::heartbeat Channel::mask

#define main run_channel
#include "quiet_writer.c"  // NOLINT(bugprone-suspicious-include): it is the same program.
#undef main

#include <unistd.h>

static void* doze(void* unused) {
  for (;;) usleep(50000);
  return unused;
}

int main(int argc, char** argv) {
  for (int count = 0; count < 126; ++count) {
    pthread_t sleeper;
    pthread_create(&sleeper, NULL, doze, NULL);
  }
  return run_channel(argc, argv);
}
