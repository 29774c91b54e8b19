// stamped_twins STAMPS SHARED PHASE_MICROSECONDS MILLISECONDS: like the twins of recursion.c, three
// scenes have the very same calls and registers in the first SHARED frames under rootN. But each
// frame holds its scene's letter of STAMPS in a local variable. Scenes 0 and 1 also linger on the
// way down, where a copy still holds the whole stack. It prints each scene's whole stack.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { scenes = 3, path_length = 180, halfway = 100, frame_bytes = 480 };

static char paths[scenes][path_length + 1];
static const char* volatile stamps;
static volatile int scene;
static volatile long phase, end;

__attribute__((noipa)) static long microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

__attribute__((noipa)) static void linger(void) {
  for (const long until = microseconds() + phase; microseconds() < until;) {
  }
}

void left(int depth);
void right(int depth);

#define SCENE(number)                                                          \
  __attribute__((noipa)) void leaf##number(void) {                             \
    for (const long until = microseconds() + phase; microseconds() < until;) { \
      for (volatile int turn = 0; turn < 2000; ++turn) {                       \
      }                                                                        \
    }                                                                          \
  }                                                                            \
  __attribute__((noipa)) void root##number(void) {                             \
    left(0);                                                                   \
    __asm__ volatile("");                                                      \
  }
SCENE(0)
SCENE(1)
SCENE(2)

static void (*const leaves[])(void) = {leaf0, leaf1, leaf2};
static void (*const roots[])(void) = {root0, root1, root2};

#define STEP(name)                               \
  __attribute__((noipa)) void name(int depth) {  \
    volatile char frame[frame_bytes];            \
    frame[0] = paths[scene][depth];              \
    frame[1] = stamps[scene];                    \
    if (depth == halfway && scene < 2) linger(); \
    if (frame[0] == 'l') left(depth + 1);        \
    if (frame[0] == 'r') right(depth + 1);       \
    if (frame[0] == '\0') leaves[scene]();       \
    frame[2] = 0;                                \
  }
STEP(left)
STEP(right)

__attribute__((noipa)) static void describe(int number) {
  printf("main;root%d;left;", number);
  for (const char* step = paths[number]; *step != '\0'; ++step)
    printf(*step == 'l' ? "left;" : "right;");
  printf("leaf%d\n", number);
}

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  stamps = argv[1];
  phase = atol(argv[3]);
  for (int depth = 0; depth < path_length; ++depth) {
    for (int number = 0; number < scenes; ++number) {
      const int is_shared = number > 0 && depth < atoi(argv[2]);
      paths[number][depth] = is_shared ? paths[0][depth] : rand() % 2 ? 'l' : 'r';
    }
  }
  for (int number = 0; number < scenes; ++number) describe(number);
  end = microseconds() + 1000 * atol(argv[4]);
  for (scene = 0; microseconds() < end; scene = (scene + 1) % scenes) roots[scene]();
}
