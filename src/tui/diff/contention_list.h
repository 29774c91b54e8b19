#pragma once

#include <vector>

#include "analysis/diff/contention_diff.h"
#include "tui/view.h"

namespace hotline::tui::diff {

// The contended data that appeared, stayed or went away, above a picture of the selected one.
class ContentionList final : public View {
 public:
  // `diff` must outlive it.
  ContentionList(Application& application, const analysis::ContentionDiff& diff);

  void draw(const Canvas& canvas) override;

 private:
  // Its worst line in the old recording, and then in the new.
  std::vector<Line> pictures(int width, size_t most_accesses_a_field) const;

  const analysis::ContentionDiff& diff_;
  ListCursor cursor_;
};

}  // namespace hotline::tui::diff
