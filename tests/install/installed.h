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

// Expects `hotline` to find a hot function live, annotate it, and name falsely shared fields.
void expect_top_annotate_and_c2c(const std::string& hotline);

}  // namespace hotline::test::install
