// churn FIRST.so SECOND.so: prints "ready", and from SIGUSR1 until SIGTERM keeps starting processes
// and threads, and loading the two builds of plugin.c in turn at one address. It rests so as to use
// a fifth of a CPU, and at the end prints how many processes, threads and loads there were.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { small_crowd = 10, large_crowd = 2000, rounds_between_large_crowds = 200 };

static long processes, threads, loads;
static pthread_barrier_t all_are_there;

__attribute__((noinline)) void spin(int rounds) {
  for (volatile int round = 0; round < rounds; ++round) {
  }
}

static void* thread_work(void* unused) {
  spin(10000);
  pthread_barrier_wait(&all_are_there);
  return unused;
}

static void start_threads(int count) {
  static pthread_t crowd[large_crowd];
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 1 << 17);
  pthread_barrier_init(&all_are_there, 0, count);
  for (int index = 0; index < count; ++index) {
    if (pthread_create(&crowd[index], &small, thread_work, 0) != 0) abort();
  }
  for (int index = 0; index < count; ++index) pthread_join(crowd[index], 0);
  pthread_barrier_destroy(&all_are_there);
  threads += count;
}

static void start_process(const char* program) {
  if (fork() == 0) {
    execl(program, program, (char*)0);
    _exit(1);
  }
  wait(0);
  ++processes;
}

static void* load(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  if (!library) abort();
  ++loads;
  return library;
}

__attribute__((noinline)) void use_first(void* library) {
  ((void (*)(void))dlsym(library, "first_plugin"))();
  dlclose(library);
}

__attribute__((noinline)) void use_second(void* library) {
  ((void (*)(void))dlsym(library, "other_plugin"))();
  dlclose(library);
}

static long nanoseconds_of(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static long cpu_nanoseconds(void) {
  struct rusage children;
  getrusage(RUSAGE_CHILDREN, &children);
  return nanoseconds_of(CLOCK_PROCESS_CPUTIME_ID) +
         (children.ru_utime.tv_sec + children.ru_stime.tv_sec) * 1000000000 +
         (children.ru_utime.tv_usec + children.ru_stime.tv_usec) * 1000;
}

int main(int argc, char** argv) {
  if (argc < 3) {
    spin(200000);
    return 0;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigset_t orders;
  sigemptyset(&orders);
  sigaddset(&orders, SIGUSR1);
  sigaddset(&orders, SIGTERM);
  sigprocmask(SIG_BLOCK, &orders, 0);
  puts("ready");
  fflush(stdout);
  if (sigwaitinfo(&orders, 0) == SIGTERM) return 0;

  const long start = nanoseconds_of(CLOCK_MONOTONIC);
  for (long round = 1;; ++round) {
    start_process(argv[0]);
    start_threads(round % rounds_between_large_crowds == 0 ? large_crowd : small_crowd);
    use_first(load(argv[1]));
    use_second(load(argv[2]));
    const long ahead = start + 5 * cpu_nanoseconds() - nanoseconds_of(CLOCK_MONOTONIC);
    const long rest = ahead > 0 ? ahead : 0;
    if (sigtimedwait(&orders, 0, &(struct timespec){rest / 1000000000, rest % 1000000000}) > 0)
      break;
  }
  printf("%ld processes, %ld threads, %ld loads of a library\n", processes, threads, loads);
  return 0;
}
