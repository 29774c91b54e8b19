#pragma once

#include <memory>
#include <optional>

#include "analysis/waits/wait_explainer.h"
#include "commands/top/front_end.h"
#include "commands/top/saved_run.h"
#include "commands/top/symbol_dump.h"
#include "commands/top/top_options.h"
#include "profile/profile.h"
#include "session/live/live_loop.h"
#include "session/live/live_run.h"
#include "session/sample_history.h"

namespace hotline::commands {

// All of `top` that lies behind the pipeline: counting, refreshing, saving and showing.
class TopSession {
 public:
  // `options` must be settled, and outlive it. Throws Error.
  TopSession(const TopOptions& options, const session::Pipeline& pipeline, text::LiveTarget target,
             std::shared_ptr<Notices> notices);

  // What the pipeline's thread must feed, for as long as show() runs on another.
  session::LiveRun::Work work();
  void show() { front_end_->run(); }

  // Once the feeding has ended: closes the view and the file, calls `end_command`, which may take a
  // while, and prints what the options ask for at the exit.
  void finish(const std::function<void()>& end_command);

 private:
  std::unique_ptr<TopFrontEnd> make_plain_front_end() const;
  void refresh(const session::Refresh& refresh);

  const TopOptions& options_;
  TopSetup setup_;
  analysis::WaitExplainer waits_;
  profile::Profile profile_;
  profile::SharedTimedRun last_cleared_;
  session::LiveLoop loop_;
  std::optional<SavedRun> saved_;
  SymbolDump symbol_dump_;
  std::shared_ptr<session::SampleHistory> history_;
  std::shared_ptr<tui::AnnotationSession> annotation_;
  std::unique_ptr<TopFrontEnd> front_end_;
};

}  // namespace hotline::commands
