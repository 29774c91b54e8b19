#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "sharing/access_finder.h"
#include "sharing/activity.h"
#include "sharing/line_table.h"
#include "sharing/spreads.h"
#include "sharing/suspects.h"

namespace hotline::sharing {

// How a run's samples may tell of memory accesses, if they can at all. A hardware run may still
// turn out to have none: plain profiles carry an empty data source too.
std::optional<Source> source_of(const records::RunDescription& run);

// The purpose that the recording states. If it states none, this is a guess from its events and
// its command line.
bool was_made_for_c2c(const records::RunDescription& run);

// Turns samples into accesses, and sums them by cache line.
class Collector final : public profile::SampleSink {
 public:
  // `line_size` is line_bytes, or twice that for processors that fetch lines in pairs.
  Collector(std::shared_ptr<const records::RunDescription> run,
            std::shared_ptr<const binary::ModuleTable> modules, Source source,
            u32 line_size = line_bytes);

  // `watch` gets the lines to watch from now on, whenever they change.
  void report_suspects_to(std::function<void(const std::vector<Suspect>&)> watch) {
    watch_ = std::move(watch);
  }

  void on_sample(const profile::Sample& sample) override;
  void on_losses(const profile::Losses& losses) override { current_.totals.lost = losses.records; }
  void on_batch_end() override;

  // Scales every count by `factor`. Zero clears them.
  void decay(double factor);

  Snapshot snapshot();

 private:
  enum class Role : u8 { ignored, memory, tick, hit };

  void take_memory_sample(const profile::Sample& sample);
  void take_tick(const profile::Sample& sample);
  void count_tick(const records::SampleRecord& tick, const Activity::Runner& runner);
  void take_hit(const profile::Sample& sample);
  void add_finding(const profile::Sample& sample, const Finding& finding, Access access);
  Access begin_access(const profile::Sample& sample, const Activity::Runner& runner);
  void place(Access& access, const profile::Sample& sample, ProcessAddress address, u32 size) const;
  void add_visit(const profile::Sample& sample, const Finding& finding, const Access& access);
  void follow(const LineId& line, const profile::Sample& sample, ProcessAddress address);
  bool is_hot(const LineId& line);
  void compact_stacks_and_threads();

  Snapshot current_;         // But for its lines, stacks and threads.
  std::vector<Role> roles_;  // By event.
  AccessFinder finder_;
  Activity activity_;
  LineTable table_;
  SpreadFinder spreads_;
  profile::StackTree stacks_;
  FlatMap<Traits, double> samples_by_traits_;
  size_t compact_at_ = 0;

  u64 now_ = 0;
  std::optional<records::SampleId> last_tick_;
  u64 window_start_ = 0;
  FlatSet<LineId> lines_in_window_;
  SuspectPicker suspects_;
  std::function<void(const std::vector<Suspect>&)> watch_;
};

}  // namespace hotline::sharing
