#pragma once

#include "text/timeline/episode_text.h"
#include "tui/view.h"

namespace hotline::tui {

// The tree of a run's processes, each with its start, length and CPU time.
class ProcessList final : public View {
 public:
  // `choose` is given the life of a process, once this has closed.
  ProcessList(Application& application, analysis::SharedActivity activity,
              std::function<void(profile::TimeRange)> choose);

  void draw(const Canvas& canvas) override;

 private:
  analysis::SharedActivity activity_;
  std::vector<text::ProcessLine> lines_;  // The first is the heading.
  ListCursor cursor_;
};

}  // namespace hotline::tui
