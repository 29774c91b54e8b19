// Two threads that chase pointers, so that each load overwrites its own address.

#include <pthread.h>

static void* cell = &cell;

static void* walk(void* place) {
  for (int step = 0; step < 50000000; ++step) {
    __asm__ volatile(".rept 8\n mov (%0),%0\n .endr" : "+r"(place));
  }
  return place;
}

int main(void) {
  pthread_t other;
  pthread_create(&other, NULL, walk, cell);
  walk(cell);
  return pthread_join(other, NULL);
}
