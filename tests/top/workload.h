#pragma once

#include <csignal>
#include <string>

#include "support/programs.h"
#include "support/requirements.h"
#include "support/terminal.h"

namespace hotline::top_test {

// tests/programs/top/shares.c says what the modes do.
inline test::Arguments workload(const std::string& mode, int seconds = 120) {
  return {test::build_program("top/shares.c", {.flags = {"-O2", "-g", "-pthread"}}), mode,
          std::to_string(seconds)};
}

// A workload that is already running, to attach to.
struct Running : test::Subprocess {
  explicit Running(const std::string& mode, const test::RunOptions& options = {})
      : Subprocess(workload(mode), options) {
    EXPECT_TRUE(test::eventually([this] { return !out().empty(); }));
  }

  std::string id() const { return std::to_string(pid()); }
};

// A timer, since a PMU's cycles would not follow the known shares as closely. The shares are
// those of ELF functions, which all inline one loop.
inline test::Arguments top(const test::Arguments& arguments) {
  return test::Arguments{test::hotline_program(), "top", "-e", "cpu-clock", "-s", "dso,sym"} +
         arguments;
}

// The first percentage on a line, or -1.
inline double percent_on(const std::string& line) {
  const size_t sign = line.find('%');
  return sign == std::string::npos ? -1 : std::stod(line.substr(line.rfind(' ', sign) + 1));
}

// The last line of `text` that has `part` in it.
inline std::string last_line_with(const std::string& text, const std::string& part) {
  const size_t at = text.rfind(part);
  if (at == std::string::npos) return "";
  const size_t start = text.rfind('\n', at) + 1;
  return text.substr(start, text.find('\n', at) - start);
}

}  // namespace hotline::top_test
