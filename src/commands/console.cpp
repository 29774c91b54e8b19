#include "commands/console.h"

#include <cerrno>
#include <cstdlib>

#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "commands/plain_terminal.h"

namespace hotline::commands {

void print(std::string_view text) {
  const int failure = write_all(STDOUT_FILENO, bytes_of(text));
  if (failure == EPIPE) throw OutputClosed{};
  if (failure != 0) throw Error("cannot write to standard output: " + errno_text(failure));
}

bool is_interactive() { return isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0; }

std::optional<size_t> output_width() {
  const std::optional<WindowSize> size = PlainTerminal::size();
  return size ? std::optional(size->columns) : std::nullopt;
}

bool wants_colour() {
  const char* no_colour = std::getenv("NO_COLOR");
  return isatty(STDOUT_FILENO) != 0 && (no_colour == nullptr || *no_colour == '\0');
}

}  // namespace hotline::commands
