// Prints the address of a cache line, and then a second thread keeps writing to its sixth word
// and reading its first, for a minute at most.
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static volatile long line[8] __attribute__((aligned(64)));

static void* keep_writing(void* unused) {
  for (;;) {
    for (int round = 0; round < 1000; ++round) line[5] = line[0];
    usleep(1000);
  }
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, keep_writing, 0);
  printf("%p\n", (void*)line);
  fflush(stdout);
  sleep(60);
}
