#include <csignal>
#include <cstdlib>
#include <string>
#include <vector>

#include "base/huge_page_new.h"
#include "commands/dispatch.h"

int main(int argc, char** argv) {
  // A write to a closed pipe, or past the file size limit, then fails like any other. Unlike
  // SIG_IGN, a handler is not passed on to the commands that hotline starts.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, [](int) {});

  const std::vector<std::string> arguments(argv + 1, argv + argc);
  // Background work, such as reading DWARF, is abandoned rather than waited for.
  std::quick_exit(hotline::commands::run_command_line(arguments));
}
