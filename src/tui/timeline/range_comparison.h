#pragma once

#include "analysis/diff/comparison.h"
#include "analysis/hot_spots.h"
#include "tui/annotation/session.h"
#include "tui/timeline/run_feed.h"

namespace hotline::tui {

struct RangeComparison {
  RunFeed& feed;
  profile::SharedTimedRun run;
  analysis::BySide<RunFeed::Ranges> ranges;
  analysis::HotSpotQuery query;  // For its event and its threads.
  std::shared_ptr<AnnotationSession> annotation;
};

// Opens the diff of two parts of one run, once `work` has counted them.
void compare_ranges(Application& application, Background& work, const RangeComparison& what);

}  // namespace hotline::tui
