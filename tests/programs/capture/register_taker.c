// register_taker PID: traces each thread of a process and prints "attached". At SIGUSR1 it sets all
// four debug registers of each, as a debugger would, and prints how many of them it was refused.
#include <dirent.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  sigset_t order;
  sigemptyset(&order);
  sigaddset(&order, SIGUSR1);
  sigprocmask(SIG_BLOCK, &order, 0);

  char path[64];
  snprintf(path, sizeof path, "/proc/%s/task", argv[1]);
  DIR* folder = opendir(path);
  long threads[16];
  int count = 0;
  for (struct dirent* entry; count < 16 && (entry = readdir(folder));) {
    if (entry->d_name[0] == '.') continue;
    threads[count] = atol(entry->d_name);
    if (ptrace(PTRACE_SEIZE, threads[count++], 0, 0) != 0) return 1;
  }
  puts("attached");
  fflush(stdout);

  sigwaitinfo(&order, 0);
  int refused = 0;
  for (int index = 0; index < count; ++index) {
    ptrace(PTRACE_INTERRUPT, threads[index], 0, 0);
    waitpid(threads[index], 0, __WALL);
    for (long number = 0; number < 4; ++number) {
      const size_t place = offsetof(struct user, u_debugreg) + number * sizeof(long);
      refused += ptrace(PTRACE_POKEUSER, threads[index], place, 0x10000 + 8 * number) != 0;
    }
  }
  printf("refused %d\n", refused);
}
