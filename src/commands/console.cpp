#include "commands/console.h"

#include <cerrno>
#include <cstdlib>
#include <tuple>

#include <fmt/format.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/printable.h"

namespace hotline::commands {

void print(std::string_view text) {
  const int failure = write_all(STDOUT_FILENO, bytes_of(text));
  if (failure == EPIPE) throw OutputClosed{};
  if (failure != 0) throw Error("cannot write to standard output: " + errno_text(failure));
}

void tell(std::string_view message) {
  const std::string line = fmt::format("hotline: {}\n", printable(message));
  // There is nowhere left to report a failure.
  std::ignore = write_all(STDERR_FILENO, bytes_of(line));
}

void tell(const Notice& notice) {
  tell(notice.severity == Severity::warning ? "warning: " + notice.text : notice.text);
}

void tell(const Notices& notices, bool verbose) {
  for (const Notice& notice : notices.list(verbose)) tell(notice);
}

bool is_interactive() { return isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0; }

bool wants_colour() {
  const char* no_colour = std::getenv("NO_COLOR");
  return isatty(STDOUT_FILENO) != 0 && (no_colour == nullptr || *no_colour == '\0');
}

}  // namespace hotline::commands
