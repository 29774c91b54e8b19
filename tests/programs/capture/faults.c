// Takes page faults whose number is known exactly. They are told from any others by their address,
// which ends in 0x7a8. Each mode prints "ready", and ends by itself within a minute.
//
//   faults now COUNT        at once, on the main thread
//   faults fork COUNT       in a child process
//   faults two COUNT        after SIGUSR1: on the main thread, and on one that is born then
//   faults pair COUNT       after SIGUSR1: on two threads that were there from the start
//   faults orphan COUNT     after SIGUSR1: on a thread that has outlived the main thread
//   faults spawn COUNT      threads are born all the time until SIGUSR1; then each takes COUNT, and
//                           so does a child of each. Prints how many took them.
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static long count;
static sigset_t go_signal;
static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;

static void* take_faults(void* unused) {
  volatile char* page = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (long fault = 0; fault < count; ++fault) {
    page[0x7a8] = 1;
    madvise((void*)page, 4096, MADV_DONTNEED);
  }
  return unused;
}

static pthread_t start(void* (*body)(void*)) {
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 1 << 17);
  pthread_t thread;
  if (pthread_create(&thread, &small, body, 0) != 0) abort();
  return thread;
}

static void say(const char* line) {
  puts(line);
  fflush(stdout);
}

static void wait_for_go(void) {
  say("ready");
  sigwaitinfo(&go_signal, 0);
}

static void* take_faults_after_gate(void* unused) {
  pthread_mutex_lock(&gate);
  pthread_mutex_unlock(&gate);
  return take_faults(unused);
}

static void* take_faults_with_child(void* unused) {
  take_faults_after_gate(unused);
  pthread_join(start(take_faults), 0);
  return unused;
}

static void* take_faults_after_go(void* unused) {
  wait_for_go();
  return take_faults(unused);
}

static void spawn(void) {
  enum { idle = 100, most = 2000 };
  static pthread_t threads[most];
  int born = 0;
  while (born < idle) threads[born++] = start(take_faults_with_child);
  say("ready");
  const struct timespec pause = {0, 500000};
  while (sigtimedwait(&go_signal, 0, &pause) < 0) {
    if (born < most) threads[born++] = start(take_faults_with_child);
  }
  pthread_mutex_unlock(&gate);
  for (int index = 0; index < born; ++index) pthread_join(threads[index], 0);
  printf("%d\n", 2 * born);
}

int main(int argc, char** argv) {
  const char* mode = argv[1];
  count = atol(argv[argc - 1]);
  alarm(60);
  sigemptyset(&go_signal);
  sigaddset(&go_signal, SIGUSR1);
  sigprocmask(SIG_BLOCK, &go_signal, 0);
  pthread_mutex_lock(&gate);

  if (strcmp(mode, "now") == 0) {
    take_faults(0);
    say("done");
  } else if (strcmp(mode, "fork") == 0) {
    if (fork() == 0) take_faults(0);
    wait(0);
  } else if (strcmp(mode, "two") == 0) {
    take_faults_after_go(0);
    pthread_join(start(take_faults), 0);
  } else if (strcmp(mode, "pair") == 0) {
    const pthread_t other = start(take_faults_after_gate);
    take_faults_after_go(0);
    pthread_mutex_unlock(&gate);
    pthread_join(other, 0);
  } else if (strcmp(mode, "orphan") == 0) {
    start(take_faults_after_go);
    pthread_exit(0);
  } else {
    spawn();
  }
  return 0;
}
