// marked_region COMMANDS ACKS: runs before(), inside() and after() for 200 ms each, and has the
// profiler count only the second, as a program that was written for perf's --control does. It also
// sleeps for 300 ms before, and for 100 ms inside.
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static volatile unsigned long sink;
static int commands;
static int acks;

static inline __attribute__((always_inline)) void spin(int step) {
  for (const clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;) {
    for (int round = 0; round < 200000; ++round) sink += step;
  }
}

__attribute__((noinline)) void before(void) { spin(1); }
__attribute__((noinline)) void inside(void) { spin(2); }
__attribute__((noinline)) void after(void) { spin(3); }

static void send_command(const char* command) {
  char answer[5];
  if (write(commands, command, strlen(command)) < 0 || read(acks, answer, 5) != 5 ||
      strcmp(answer, "ack\n") != 0) {
    exit(9);
  }
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  commands = open(argv[1], O_WRONLY);
  acks = open(argv[2], O_RDONLY);
  before();
  usleep(300000);
  send_command("enable\n");
  inside();
  usleep(100000);
  send_command("disable\n");
  after();
  return 0;
}
