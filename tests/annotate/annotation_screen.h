#pragma once

#include <string>

#include "support/terminal.h"

namespace hotline::test::annotate {

// `hotline annotate` in a terminal, with `folder` as its working directory and its config home.
// The fixtures put samples on the very instructions that they mean, so none is moved.
class AnnotationScreen : public Terminal {
 public:
  AnnotationScreen(const TempDir& folder, const Arguments& arguments, int columns = 110,
                   int rows = 40);

  const AnnotationScreen& after(const std::string& key) const {
    press({key});
    return *this;
  }

  // Waits until the line with the cursor matches.
  testing::AssertionResult selects(const std::string& pattern) const;
};

}  // namespace hotline::test::annotate
