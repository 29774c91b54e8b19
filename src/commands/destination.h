#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hotline::commands {

// Where -o sends a finished result.
class Destination {
 public:
  // An empty `path`, or "-", is standard output. Throws Error at once, before any work is done, if
  // the path plainly cannot be written or is one of `inputs`.
  Destination(std::string path, const std::vector<std::string>& inputs);

  bool is_terminal() const;

  // A file is replaced in one step, so a failure leaves it as it was. Pipes and devices are only
  // written to. Throws Error.
  void write(std::string_view content) const;

 private:
  std::string path_;  // Empty for standard output.
};

}  // namespace hotline::commands
