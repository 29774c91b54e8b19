// recursion SCENES KIND PHASE_MICROSECONDS MILLISECONDS: plays its scenes in turn, for so long in
// all. Scene N is rootN, then hundreds of frames of left() and right(), and then leafN, which spins
// for one phase. It prints each scene's whole stack, so that any sample in a leaf can be checked.
//
// With the KIND "twins", the scenes have the very same frames between root and leaf, down to their
// addresses and registers. Otherwise their paths and depths differ: with "far", by so much that the
// frames of a deep scene linger untouched below those of the next.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { most_scenes = 4, most_depth = 512, frame_bytes = 480 };

static char paths[most_scenes][most_depth + 1];
static volatile int scene, scenes;
static volatile long phase, end;

__attribute__((noipa)) static long microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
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
SCENE(3)

static void (*const leaves[])(void) = {leaf0, leaf1, leaf2, leaf3};
static void (*const roots[])(void) = {root0, root1, root2, root3};

#define STEP(name)                              \
  __attribute__((noipa)) void name(int depth) { \
    volatile char frame[frame_bytes];           \
    frame[0] = paths[scene][depth];             \
    if (frame[0] == 'l') left(depth + 1);       \
    if (frame[0] == 'r') right(depth + 1);      \
    if (frame[0] == '\0') leaves[scene]();      \
    frame[1] = 0;                               \
  }
STEP(left)
STEP(right)

__attribute__((noipa)) static void describe(int number, const char* kind) {
  static const int far_depths[most_scenes] = {450, 200, 5, 100};
  const int twins = strcmp(kind, "twins") == 0;
  const int depths = strcmp(kind, "far") == 0 ? far_depths[number] : 450 - 110 * number;
  srand(twins ? 1 : number + 1);
  printf("main;root%d;left;", number);
  for (int depth = 0; depth < (twins ? 400 : depths); ++depth) {
    paths[number][depth] = rand() % 2 ? 'l' : 'r';
    printf(paths[number][depth] == 'l' ? "left;" : "right;");
  }
  printf("leaf%d\n", number);
}

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  scenes = atoi(argv[1]);
  phase = atol(argv[3]);
  for (int number = 0; number < scenes; ++number) describe(number, argv[2]);
  end = microseconds() + 1000 * atol(argv[4]);
  for (scene = 0; microseconds() < end; scene = (scene + 1) % scenes) roots[scene]();
}
