// Spends its time under stacks that are known, one scene after another. The thread is named after
// the scene. Usage: known_stacks MILLISECONDS_A_SCENE [SCENE...]
#define _GNU_SOURCE
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>

#ifdef __clang__
#define FRAME __attribute__((noinline))
#else
#define FRAME __attribute__((noipa))
#endif
// After a call, this keeps it from becoming a jump.
#define STAY() __asm__ volatile("" ::: "memory")

static volatile sig_atomic_t ticks;
static volatile unsigned long sink;

FRAME void spin(void) {
  for (int i = 0; i < 20000; ++i) sink += i;
}

FRAME void inner(void) {
  spin();
  STAY();
}

static inline __attribute__((always_inline)) void middle(void) {
  inner();
  STAY();
}

FRAME void plain(void) {
  middle();
  STAY();
}

FRAME void descend(int levels) {
  levels > 1 ? descend(levels - 1) : spin();
  STAY();
}

FRAME void recursion(void) {
  descend(5);
  STAY();
}

FRAME int compare(const void* left, const void* right) {
  spin();
  return *(const int*)left - *(const int*)right;
}

FRAME void callback(void) {
  int numbers[] = {3, 1, 2};
  qsort(numbers, 3, sizeof *numbers, compare);
  STAY();
}

FRAME void handler(int number) {
  for (int i = 0; i < 10; ++i) spin();
  sink = number;
}

FRAME void signalled(void) {
  raise(SIGUSR1);
  STAY();
}

FRAME void vdso(void) {
  struct timespec now;
  for (int i = 0; i < 1000; ++i) clock_gettime(CLOCK_MONOTONIC, &now);
}

FRAME void stub(void) {
  for (int i = 0; i < 10000; ++i) sink = labs(i);
}

// Nearly all prologue and epilogue.
FRAME void brief(void) {
#ifdef __x86_64__
  __asm__ volatile("" ::: "rbx", "r12", "r13", "r14", "r15");
#endif
  STAY();
}

FRAME void prologues(void) {
  for (int i = 0; i < 10000; ++i) brief();
  STAY();
}

FRAME void realigned(void) {
  __attribute__((aligned(64))) volatile char fixed[64];
  volatile char* varying = alloca(ticks + 16);
  fixed[0] = varying[0] = 0;
  spin();
  sink = fixed[0];
}

FRAME void bulky(int levels) {
  volatile char ballast[3000];
  ballast[levels] = 0;
  levels > 1 ? bulky(levels - 1) : spin();
  sink = ballast[levels];
}

FRAME void deep(void) {
  bulky(5);
  STAY();
}

FRAME void jit(void) {
#ifdef __x86_64__
  // push %rbp; mov %rsp,%rbp; call *%rdi; pop %rbp; ret
  static const char code[] = "\x55\x48\x89\xe5\xff\xd7\x5d\xc3";
  static void* page;
  if (page == NULL) {
    page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, code, sizeof code);
  }
  ((void (*)(void (*)(void)))page)(spin);
#endif
  STAY();
}

static void tick(int number) { ticks += number != 0; }

static long scene_milliseconds;

FRAME void play(const char* name, void (*scene)(void)) {
  scene();  // The first call of each library function goes through the dynamic loader.
  const struct itimerval length = {
      .it_value = {scene_milliseconds / 1000, scene_milliseconds % 1000 * 1000}};
  const int start = ticks;
  setitimer(ITIMER_PROF, &length, NULL);
  pthread_setname_np(pthread_self(), name);
  while (ticks == start) scene();
  pthread_setname_np(pthread_self(), "interval");
  STAY();
}

FRAME void* thread_main(void* name) {
  play(name, plain);
  return NULL;
}

static int wanted(const char* name, char** names) {
  if (*names == NULL) return 1;
  while (*names != NULL && strcmp(*names, name) != 0) ++names;
  return *names != NULL;
}

#define PLAY(scene) \
  if (wanted(#scene, argv + 2)) play(#scene, scene)

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  scene_milliseconds = atol(argv[1]);
  signal(SIGPROF, tick);
  signal(SIGUSR1, handler);
  PLAY(plain);
  PLAY(recursion);
  PLAY(callback);
  PLAY(signalled);
  PLAY(vdso);
  PLAY(stub);
  PLAY(prologues);
  PLAY(realigned);
  PLAY(deep);
  PLAY(jit);
  if (wanted("thread", argv + 2)) {
    pthread_t thread;
    pthread_create(&thread, NULL, thread_main, "thread");
    pthread_join(thread, NULL);
  }
  return 0;
}
