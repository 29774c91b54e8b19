#pragma once

#include <functional>
#include <memory>
#include <string>

#include "analysis/hot_spots.h"
#include "base/notices.h"
#include "profile/timed_run.h"
#include "text/top/live_header.h"

namespace hotline::commands {

struct TopSetup {
  analysis::HotSpotQuery query;
  analysis::Fields columns;
  text::LiveTarget target;
  std::shared_ptr<const records::RunDescription> run;
  std::shared_ptr<const binary::ModuleTable> modules;
  std::shared_ptr<Notices> notices;
  bool verbose = false;

  // How refreshes go now, and how to change that.
  double delay = 1;
  bool zeroing = false;
  std::function<void(double delay, bool zeroing)> set_refresh;
};

// A way to show `top`: the terminal interface, or plain pages.
class TopFrontEnd {
 public:
  virtual ~TopFrontEnd() = default;

  // The sampling thread. Neither waits for the screen.
  virtual void show(profile::SharedTimedRun run) = 0;
  virtual void show_last(profile::SharedTimedRun run, std::string why) = 0;

  // Until the user quits, or there is nothing more to show and nobody to look.
  virtual void run() = 0;
};

}  // namespace hotline::commands
