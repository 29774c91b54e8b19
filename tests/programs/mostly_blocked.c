// Four threads that work for a moment, one after another, and sleep for the rest of the time.

#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static void* doze(void* unused) {
  for (int round = 0; round < 60; ++round) {
    pthread_mutex_lock(&turn);
    for (volatile int step = 0; step < 1000000; ++step) {
    }
    usleep(3000);
    pthread_mutex_unlock(&turn);
    usleep(3000);
  }
  return unused;
}

int main(void) {
  pthread_t threads[4];
  for (int i = 0; i < 4; ++i) pthread_create(&threads[i], NULL, doze, NULL);
  for (int i = 0; i < 4; ++i) pthread_join(threads[i], NULL);
  return 0;
}
