#pragma once

#include <string>

#include "support/paths.h"

namespace hotline::test::install {

// What `cmake --install` puts under a new prefix.
class Installed {
 public:
  Installed();

  std::string operator/(std::string_view relative) const { return prefix_ / relative; }

 private:
  TempDir prefix_;
};

// Expects `hotline` to find a hot function live, annotate it, record whole stacks, and name falsely
// shared fields. The programs that it is given are static, and so run in any root.
void expect_main_commands_work(const std::string& hotline);

}  // namespace hotline::test::install
