#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "commands/c2c/view_options.h"
#include "profile/profile.h"
#include "session/pipeline.h"
#include "sharing/collector.h"
#include "tui/application.h"
#include "tui/c2c/session.h"

namespace hotline::commands::c2c {

// The source of a recording's memory accesses. Throws Error, which says how to make a recording
// that has some.
sharing::Source source_of_recording(const records::RunDescription& run, const std::string& name);

// One run's samples, on their way to being shown.
class Findings {
 public:
  // The exit status when --fail-above has too few samples to judge by.
  static constexpr int undecided_status = 3;

  Findings(std::shared_ptr<const records::RunDescription> run,
           std::shared_ptr<const binary::ModuleTable> modules, sharing::Source source,
           ViewOptions options, std::shared_ptr<Notices> notices);

  // The sinks' thread.
  sharing::Collector& collector() { return collector_; }
  std::vector<profile::SampleSink*> sinks();
  void decay(double factor);
  // The analysis of the samples so far, as a job that any thread may run, and that may outlive
  // this.
  std::function<analysis::c2c::Report()> analysis_job();
  void publish_to(tui::Application& application);

  // Any thread but the screen's. What the evidence lacks is added to the notices.
  analysis::c2c::Report analyse(const sharing::Snapshot& snapshot) const;

  void add_notices_of(const analysis::c2c::Report& report) const;
  tui::c2c::Setup browser_setup(tui::Application& application, std::string subject) const;

  // Once the run has ended: prints or browses, tells the notices, and returns the exit status.
  // `subject` names the recording or the target.
  // A browser also gets the keys that `more_keys` makes.
  using KeyMaker = std::function<std::vector<tui::Binding>(tui::Application&)>;
  int present(const std::string& subject, const KeyMaker& more_keys = {});

 private:
  std::string text_of(const analysis::c2c::Report& report) const;
  int browse(const std::string& subject, const KeyMaker& more_keys);
  // Throws Error if false sharing takes more than --fail-above allows. Returns the exit status.
  int enforce_limit(const analysis::c2c::Report& report) const;

  ViewOptions options_;
  std::shared_ptr<Notices> notices_;
  sharing::Collector collector_;
  std::optional<profile::Profile> profile_;  // For annotation, so only under the browser.
  std::shared_ptr<analysis::c2c::Analyser> analyser_;
};

}  // namespace hotline::commands::c2c
