#pragma once

#include <memory>
#include <string>
#include <vector>

#include "commands/top/front_end.h"
#include "tui/annotation/session.h"
#include "tui/application.h"

namespace hotline::commands {

// `top` in the terminal interface: report's browser, with a live header and two more keys.
class BrowserTop final : public TopFrontEnd {
 public:
  BrowserTop(const TopSetup& setup, std::shared_ptr<tui::AnnotationSession> annotation);

  void show(profile::SharedSnapshot snapshot) override;
  void show_last(profile::SharedSnapshot snapshot, std::string why) override;
  void run() override { application_.run(); }

 private:
  std::vector<tui::Line> header(const analysis::HotSpots& spots, int width) const;
  void take(profile::SharedSnapshot snapshot);
  void toggle_pause();
  void toggle_zeroing();

  const TopSetup& setup_;
  tui::Application application_;
  profile::SharedSnapshot newest_;
  bool paused_ = false;
  bool zeroing_;
  std::string ending_;
};

}  // namespace hotline::commands
