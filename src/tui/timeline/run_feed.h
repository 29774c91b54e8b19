#pragma once

#include <functional>
#include <vector>

#include "profile/timed_run.h"
#include "tui/background.h"

namespace hotline::tui {

class Application;

// Publishes the profile::Snapshot that every view shows: all of a run, or the ranges of time that
// were chosen. The profile::TimedRun is published beside it. For the screen's thread.
class RunFeed {
 public:
  using Ranges = std::vector<profile::TimeRange>;
  // The exact counts of some ranges, or null. It runs in the background, and owns what it uses.
  using Recount = std::function<profile::SharedSnapshot(Ranges)>;

  explicit RunFeed(Application& application, Recount recount = {});

  // A newer state of the run. While paused, it is only kept for later.
  void take(profile::SharedTimedRun run);
  void toggle_pause();
  // Between a runtime's functions and its own code. Throws Error if there are none.
  void toggle_view();
  bool is_paused() const { return is_paused_; }

  // They are in order, and do not overlap. None stands for the whole run.
  void choose(Ranges ranges);
  const Ranges& chosen() const { return chosen_; }

  // Shows another snapshot until take_back().
  void lend(profile::SharedSnapshot snapshot);
  void take_back();
  // For when the snapshot has new names.
  void publish_again();

  // Looks for bursts in the background, and tells of the first while no range is chosen.
  void announce_episodes(profile::MetricIndex metric);

 private:
  void show_part(const profile::SharedSnapshot& part, bool is_estimate);
  void show(const profile::SharedTimedRun& run);
  void show_banner();

  Application& application_;
  Recount recount_;
  profile::SharedTimedRun newest_;
  profile::SharedTimedRun shown_;
  Ranges chosen_;
  profile::SharedSnapshot part_;
  profile::SharedSnapshot lent_;
  bool is_estimate_ = false;
  bool is_paused_ = false;
  profile::StackView view_ = profile::StackView::runtime;
  std::string announcement_;
  Background slicing_;
  Background searching_;
};

}  // namespace hotline::tui
