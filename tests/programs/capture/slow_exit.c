// slow_exit FOLDER: a server that is slow to shut down. It creates FOLDER/ready, and adds a line to
// FOLDER/signals for each SIGINT or SIGTERM. After the first it waits for FOLDER/go to exist, and
// then prints "saved" and exits with 5.
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static int log_file;
static volatile sig_atomic_t told;

static void note(int number) { told = write(log_file, number == SIGINT ? "int \n" : "term\n", 5); }

int main(int argc, char** argv) {
  if (argc != 2 || chdir(argv[1]) != 0) return 2;
  log_file = open("signals", O_WRONLY | O_CREAT | O_APPEND, 0600);
  signal(SIGINT, note);
  signal(SIGTERM, note);
  alarm(100);
  close(open("ready", O_WRONLY | O_CREAT, 0600));
  while (!told || access("go", F_OK) != 0) usleep(5000);
  puts("saved");
  return 5;
}
