// night_shift STEP...: a server with one quiet worker, whose main thread takes these steps. Each is
// a letter and a number of milliseconds, and is printed as it begins.
//
//   e, l   spin in early() or late()
//   w      work in short turns, mostly asleep
//   p      wait in poll, for work that never comes
//   m      wait for a mutex that the worker holds for so long
//   s      sleep once
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned long sink;
static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER;
static sem_t to_hold;
static sem_t is_held;
static long hold_time;

static long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static inline __attribute__((always_inline)) void spin(long milliseconds, int step) {
  for (const long end = now() + milliseconds; now() < end;) {
    for (int round = 0; round < 100000; ++round) sink += step;
  }
}

__attribute__((noinline)) void early(long milliseconds) { spin(milliseconds, 1); }
__attribute__((noinline)) void late(long milliseconds) { spin(milliseconds, 2); }

static void wait_for_work(long milliseconds) {
  struct pollfd clients[] = {{.fd = -1}, {.fd = -1}};
  poll(clients, 2, (int)milliseconds);
}

static void* work(void* unused) {
  while (sem_wait(&to_hold) == 0) {
    pthread_mutex_lock(&ledger);
    sem_post(&is_held);
    wait_for_work(hold_time);
    pthread_mutex_unlock(&ledger);
  }
  return unused;
}

__attribute__((noinline)) void wait_for_ledger(long milliseconds) {
  hold_time = milliseconds;
  sem_post(&to_hold);
  sem_wait(&is_held);
  pthread_mutex_lock(&ledger);
  pthread_mutex_unlock(&ledger);
}

int main(int argc, char** argv) {
  pthread_t worker;
  sem_init(&to_hold, 0, 0);
  sem_init(&is_held, 0, 0);
  pthread_create(&worker, NULL, work, NULL);
  for (int step = 1; step < argc; ++step) {
    const char kind = argv[step][0];
    const long milliseconds = atol(argv[step] + 1);
    puts(argv[step]);
    fflush(stdout);
    if (kind == 'e') early(milliseconds);
    if (kind == 'l') late(milliseconds);
    if (kind == 'p') wait_for_work(milliseconds);
    if (kind == 'm') wait_for_ledger(milliseconds);
    if (kind == 's') usleep(milliseconds * 1000);
    for (const long end = now() + milliseconds; kind == 'w' && now() < end; usleep(20000)) early(1);
  }
  return 0;
}
