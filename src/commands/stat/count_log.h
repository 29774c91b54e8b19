#pragma once

#include <string>

#include "base/file.h"
#include "commands/stat/stat_options.h"

namespace hotline::commands {

// Where `stat` writes: standard error, or what -o or --log-fd names. Any call may throw Error.
class CountLog {
 public:
  explicit CountLog(const StatOptions& options);

  // A file loses what it had only now, so a run that fails to start costs nothing.
  void write(std::string_view text);

 private:
  std::string name_;
  Descriptor file_;
  bool is_to_be_emptied_;
};

}  // namespace hotline::commands
