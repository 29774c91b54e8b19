// reloader FIRST.so SECOND.so: goes a step further on each SIGUSR1. It loads the first build of
// plugin.c ("ready"); runs in it, loads the second in its place and renames itself ("changed");
// runs in that ("done"); and exits.
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

static sigset_t go_signal;

static void say_and_wait(const char* line) {
  puts(line);
  fflush(stdout);
  sigwaitinfo(&go_signal, 0);
}

static void run_for_a_while(void* library, const char* function) {
  void (*work)(void) = (void (*)(void))dlsym(library, function);
  for (const clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;) work();
}

int main(int argc, char** argv) {
  alarm(60);
  sigemptyset(&go_signal);
  sigaddset(&go_signal, SIGUSR1);
  sigprocmask(SIG_BLOCK, &go_signal, 0);
  void* library = dlopen(argv[1], RTLD_NOW);
  say_and_wait("ready");

  run_for_a_while(library, "first_plugin");
  dlclose(library);
  prctl(PR_SET_NAME, "renamed");
  library = dlopen(argv[argc - 1], RTLD_NOW);
  say_and_wait("changed");

  run_for_a_while(library, "other_plugin");
  say_and_wait("done");
  return 0;
}
