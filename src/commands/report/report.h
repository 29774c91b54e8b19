#pragma once

#include <memory>
#include <vector>

#include "analysis/missing_names.h"
#include "commands/report/report_options.h"
#include "session/sample_history.h"
#include "tui/timeline/run_feed.h"

namespace hotline::commands {

// One run of `hotline report`, from an opened recording to one of its three outputs.
class Report {
 public:
  // `options` must outlive it. Throws Error.
  Report(const ReportOptions& options, std::shared_ptr<Notices> notices);

  void print_tables();
  void print_json();
  // Returns the exit status.
  int browse();

 private:
  struct Counting {
    profile::Detail detail;
    ingest::IngestOptions ingest;
  };

  bool has_times() const;
  Counting counting(bool for_browser) const;
  tui::RunFeed::Recount recount_with(std::shared_ptr<session::SampleHistory> history) const;
  // A history is for the browser, which can regroup and so needs every detail.
  void count_samples(session::SampleHistory* history);
  std::string headers() const;
  void add_notices() const;
  std::vector<std::vector<records::EventIndex>> sampled_event_sets() const;
  std::vector<analysis::SharedHotSpots> find_tables() const;
  struct Analysis {
    std::vector<analysis::SharedHotSpots> tables;
    std::vector<analysis::Missing> missing;
  };
  Analysis analyse(bool with_missing) const;
  void lift_filtered_columns(analysis::Fields& columns,
                             const std::vector<analysis::SharedHotSpots>& tables) const;

  const ReportOptions& options_;
  ListOptions list_;
  session::SampleFilter samples_;  // Those that are counted.
  std::shared_ptr<Notices> notices_;
  std::shared_ptr<session::MergedInput> input_;
  const CallGraphViewing* calls_ = nullptr;  // Null unless the samples have stacks.
  analysis::HotSpotQuery query_;
  profile::SharedTimedRun run_;
  u64 skipped_ = 0;
};

}  // namespace hotline::commands
