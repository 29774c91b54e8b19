// Programs whose profile is known by construction. Usage: shares MODE SECONDS
//
//   split    heavy() has 75% of the time, and light() 25%
//   spread   the same, with the 75% spread over thousands of addresses in wide()
//   phases   first_phase() until SIGUSR1, then second_phase()
//   late     sleeps until SIGUSR1, then starts a thread that runs second_phase()
//   faults   heavy(), and touch_pages(), which has all the page faults
//   escapes  heavy(), in a thread whose name clears the screen

#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define SEPARATE __attribute__((noipa))

static volatile sig_atomic_t signalled;
static volatile sig_atomic_t time_is_up;

// A chain of multiplications takes the same time in a loop as written out.
#define MULTIPLY(count) __asm__ volatile(".rept " #count "\n imul %0, %0\n .endr" : "+r"(value))

static inline __attribute__((always_inline)) void multiply_rounds(int rounds) {
  long value = 3;
  for (int round = 0; round < rounds; ++round) MULTIPLY(30);
}

SEPARATE void heavy(void) { multiply_rounds(3000); }
SEPARATE void light(void) { multiply_rounds(1000); }
SEPARATE void first_phase(void) { multiply_rounds(1000); }
SEPARATE void second_phase(void) { multiply_rounds(1000); }

SEPARATE void wide(void) {
  long value = 3;
  for (int round = 0; round < 18; ++round) MULTIPLY(5000);
}

SEPARATE void touch_pages(void) {
  enum { size = 4 * 4096 };
  volatile char* pages = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int offset = 0; offset < size; offset += 4096) pages[offset] = 1;
  munmap((void*)pages, size);
}

static void* late_thread(void* unused) {
  prctl(PR_SET_NAME, "newcomer");
  while (!time_is_up) second_phase();
  return unused;
}

static void note_signal(int number) { *(number == SIGUSR1 ? &signalled : &time_is_up) = 1; }

static void start_late_thread(void) {
  while (!signalled && !time_is_up) usleep(10000);
  pthread_t thread;
  pthread_create(&thread, NULL, late_thread, NULL);
  pthread_join(thread, NULL);
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const char* mode = argv[1];
  signal(SIGUSR1, note_signal);
  signal(SIGALRM, note_signal);
  alarm(atoi(argv[2]));
  if (strcmp(mode, "escapes") == 0) prctl(PR_SET_NAME, "a\033[2Jb");
  puts("started");
  fflush(stdout);

  if (strcmp(mode, "late") == 0) start_late_thread();
  while (!time_is_up && strcmp(mode, "phases") == 0) signalled ? second_phase() : first_phase();
  const int spread = strcmp(mode, "spread") == 0;
  const int faults = strcmp(mode, "faults") == 0;
  while (!time_is_up) {
    spread ? wide() : heavy();
    faults ? touch_pages() : light();
  }
  puts("finished");
}
