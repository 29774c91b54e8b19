// loader SECONDS LIBRARY... runs each library in turn, and prints where it was.
// With "fork PROGRAM" in place of a library, a child runs the last library again and then that.

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char** argv) {
  void* library = NULL;
  void (*run)(double) = NULL;
  for (int index = 2; index < argc; ++index) {
    if (strcmp(argv[index], "fork") == 0 && run != NULL) {
      if (fork() != 0) return wait(NULL) < 0;
      run(atof(argv[1]));
      return execl(argv[index + 1], argv[index + 1], argv[1], NULL);
    }
    if (library != NULL) dlclose(library);
    library = dlopen(argv[index], RTLD_NOW);
    if (library == NULL) return 1;
    run = (void (*)(double))dlsym(library, "run");
    printf("%p\n", (void*)run);
    fflush(stdout);
    run(atof(argv[1]));
  }
  return 0;
}
