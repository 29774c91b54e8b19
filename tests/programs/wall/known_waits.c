// Waits in known ways, and prints how long each took by its own clock: "FUNCTION NANOSECONDS".
// It exits with 1 if a call is interrupted or cut short.
//
// Usage: known_waits kinds|more|short|brief|long|crowd|parked|hidden

#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define WAITER __attribute__((noinline)) static void

static long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void check(int is_right) {
  if (!is_right) exit(1);
}

static void spin(long nanoseconds) {
  for (const long end = now() + nanoseconds; now() < end;) {
  }
}

static int pipe_ends[2];
static int sockets[2];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static char block[1 << 18];

WAITER in_sleep(void) { check(usleep(300000) == 0); }
WAITER in_pipe(void) { check(write(pipe_ends[1], block, sizeof block) == sizeof block); }
WAITER in_socket(void) { check(read(sockets[0], block, 1) == 1); }
WAITER in_mutex(void) { check(pthread_mutex_lock(&mutex) == 0); }
WAITER in_child(void) { check(wait(NULL) > 0); }
WAITER in_work(void) {
  spin(300000000);
  __asm__ volatile("");
}
WAITER in_short_sleep(void) { check(usleep(50) == 0); }
WAITER in_longer_sleep(void) { check(usleep(400) == 0); }

static void* other_side(void* unused) {
  static char drained[sizeof block];
  pthread_setname_np(pthread_self(), "other");
  pthread_mutex_lock(&mutex);
  usleep(500000);
  for (size_t done = 0; done < sizeof block;) done += read(pipe_ends[0], drained, sizeof drained);
  usleep(250000);
  check(write(sockets[1], "x", 1) == 1);
  usleep(400000);
  pthread_mutex_unlock(&mutex);
  return unused;
}

static long timed(void (*waiter)(void)) {
  const long start = now();
  waiter();
  return now() - start;
}

#define REPORT(waiter) printf(#waiter " %ld\n", timed(waiter))

static void wait_in_each_way(void) {
  check(pipe(pipe_ends) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
  if (fork() == 0) {
    prctl(PR_SET_NAME, "other");
    usleep(1700000);
    _exit(0);
  }
  pthread_t other;
  pthread_create(&other, NULL, other_side, NULL);
  REPORT(in_sleep);
  REPORT(in_pipe);
  REPORT(in_socket);
  REPORT(in_mutex);
  REPORT(in_work);
  REPORT(in_child);
}

static int file;
static int tcp_client;
static int unix_client;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;

WAITER in_fsync(void) { check(fsync(file) == 0); }
WAITER in_condition(void) { check(pthread_cond_wait(&condition, &mutex) == 0); }
WAITER in_tcp(void) { check(recv(tcp_client, block, 1, 0) == 1); }
WAITER in_poll(void) { check(poll(&(struct pollfd){unix_client, POLLIN}, 1, 300) == 0); }

// Returns the client's end, and gives the server's.
static int connect_through(struct sockaddr* address, socklen_t size, int* served) {
  const int listener = socket(address->sa_family, SOCK_STREAM, 0);
  const int client = socket(address->sa_family, SOCK_STREAM, 0);
  check(bind(listener, address, size) == 0 && listen(listener, 1) == 0);
  check(getsockname(listener, address, &size) == 0 && connect(client, address, size) == 0);
  *served = accept(listener, NULL, NULL);
  return client;
}

static void* answer(void* served) {
  pthread_setname_np(pthread_self(), "other");
  usleep(300000);
  pthread_cond_signal(&condition);
  usleep(300000);
  check(write(*(int*)served, "x", 1) == 1);
  return NULL;
}

static void wait_in_more_ways(void) {
  struct sockaddr_in loopback = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  struct sockaddr_un path = {AF_UNIX, "known.socket"};
  int served = 0;
  unix_client = connect_through((struct sockaddr*)&path, sizeof path, &served);
  tcp_client = connect_through((struct sockaddr*)&loopback, sizeof loopback, &served);
  pthread_t other;
  pthread_mutex_lock(&mutex);
  pthread_create(&other, NULL, answer, &served);
  REPORT(in_condition);
  REPORT(in_tcp);
  REPORT(in_poll);
  file = open("known.file", O_CREAT | O_WRONLY, 0600);
  long syncing = 0;
  for (const long end = now() + 300000000; now() < end; syncing += timed(in_fsync)) {
    check(pwrite(file, block, 4096, 0) == 4096);
  }
  printf("in_fsync %ld\n", syncing);
}

WAITER in_long_sleep(void) { check(sleep(10) == 0); }

// No look can last through these.
WAITER in_quick_answer(void) { check(read(pipe_ends[0], block, 1) == 1); }
WAITER in_slower_answer(void) { check(read(pipe_ends[0], block, 2) == 1); }

static volatile long asked;

static void stay_on(int cpu) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET(cpu, &cpus);
  sched_setaffinity(0, sizeof cpus, &cpus);
}

static void* answer_at_once(void* unused) {
  pthread_setname_np(pthread_self(), "other");
  // On one CPU, the waits would be for the end of a time slice.
  stay_on(1);
  for (;; asked = 0, check(write(pipe_ends[1], "x", 1) == 1)) {
    while (asked == 0) {
    }
    spin(asked);
  }
  return unused;
}

static void wait_very_briefly(void) {
  pthread_t other;
  check(pipe(pipe_ends) == 0 && pthread_create(&other, NULL, answer_at_once, NULL) == 0);
  stay_on(0);
  long times[2] = {0};
  for (const long end = now() + 6000000000; now() < end; spin(20000)) {
    const int is_slower = rand() % 3 == 0;
    while (asked != 0) {
    }
    asked = is_slower ? 30000 : 10000;
    times[is_slower] += timed(is_slower ? in_slower_answer : in_quick_answer);
  }
  printf("in_quick_answer %ld\nin_slower_answer %ld\n", times[0], times[1]);
}

static void wait_briefly(void) {
  prctl(PR_SET_TIMERSLACK, 1);
  long brief = 0;
  long longer = 0;
  for (const long end = now() + 10000000000; now() < end;) {
    for (int count = 0; count < 4; ++count) brief += timed(in_short_sleep);
    longer += timed(in_longer_sleep);
  }
  printf("in_short_sleep %ld\nin_longer_sleep %ld\n", brief, longer);
}

static void* compete(void* unused) {
  spin(1000000000);
  return unused;
}

// Four threads on one CPU.
static void crowd(void) {
  stay_on(sched_getcpu());
  pthread_t threads[3];
  for (int i = 0; i < 3; ++i) pthread_create(&threads[i], NULL, compete, NULL);
  compete(NULL);
  for (int i = 0; i < 3; ++i) pthread_join(threads[i], NULL);
}

WAITER in_parking(void) { check(pause() == 0); }

int main(int argc, char** argv) {
  const long start = now();
  if (argc < 2) return 2;
  if (strcmp(argv[1], "kinds") == 0) wait_in_each_way();
  if (strcmp(argv[1], "short") == 0) wait_briefly();
  if (strcmp(argv[1], "more") == 0) wait_in_more_ways();
  if (strcmp(argv[1], "brief") == 0) wait_very_briefly();
  if (strcmp(argv[1], "long") == 0) REPORT(in_long_sleep);
  if (strcmp(argv[1], "hidden") == 0) {
    prctl(PR_SET_DUMPABLE, 0);
    REPORT(in_sleep);
    REPORT(in_work);
  }
  if (strcmp(argv[1], "crowd") == 0) crowd();
  if (strcmp(argv[1], "parked") == 0) in_parking();
  printf("all %ld\n", now() - start);
  return 0;
}
