#pragma once

#include <memory>
#include <string>
#include <vector>

#include "commands/top/front_end.h"
#include "tui/annotation/session.h"
#include "tui/application.h"
#include "tui/timeline/run_feed.h"

namespace hotline::commands {

// `top` in the terminal interface: report's browser, with a live header and two more keys.
class BrowserTop final : public TopFrontEnd {
 public:
  BrowserTop(const TopSetup& setup, std::shared_ptr<tui::AnnotationSession> annotation);

  void show(profile::SharedTimedRun run) override;
  void show_last(profile::SharedTimedRun run, std::string why) override;
  void run() override { application_.run(); }

 private:
  std::vector<tui::Line> header(const analysis::HotSpots& spots, int width) const;
  void toggle_zeroing();

  const TopSetup& setup_;
  tui::Application application_;
  tui::RunFeed feed_{application_};
  bool zeroing_;
  std::string ending_;
};

}  // namespace hotline::commands
