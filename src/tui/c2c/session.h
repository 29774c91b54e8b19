#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "analysis/c2c/analyser.h"
#include "text/c2c/layout.h"
#include "text/c2c/perf_tables.h"
#include "tui/application.h"
#include "tui/background.h"
#include "tui/view.h"

namespace hotline::tui::c2c {

using SharedReport = std::shared_ptr<const analysis::c2c::Report>;

struct Setup {
  std::string subject;  // The recording, or the target.
  std::shared_ptr<analysis::c2c::Analyser> analyser;
  analysis::c2c::Query query;
  text::c2c::TableStyle tables;
  std::function<void(const analysis::c2c::Site&)> annotate;
  // Gets each report on the screen's thread, to pass on its notices.
  std::function<void(const analysis::c2c::Report&)> on_report;
  // For a live run.
  std::function<std::string()> state;
  std::vector<Binding> more_keys;
};

// What the list and the view of one line share: both show the report on the latest
// sharing::Snapshot that was published.
class Session {
 public:
  Session(Application& application, Setup setup)
      : application_(application), setup_(std::move(setup)), work_(application) {}

  const Setup& setup() const { return setup_; }

  // Starts to analyse the latest snapshot, if that is new. The report is published in its turn.
  void refresh();

  // Those that both views have.
  std::vector<Binding> common_keys();

 private:
  void open_tables() const;

  Application& application_;
  Setup setup_;
  sharing::SharedSnapshot analysed_;
  Background work_;
};

}  // namespace hotline::tui::c2c
