#pragma once

#include <memory>
#include <optional>

#include "base/flat_map.h"
#include "profile/branch_counter.h"
#include "profile/count_table.h"
#include "records/side_band.h"

namespace hotline::profile {

// What a profile tells apart, beside events, threads and sampled addresses.
struct Detail {
  static constexpr size_t most_live_counts = 400'000;

  bool callers = true;
  bool cpus = false;
  std::optional<size_t> most_counts;  // See CountTable. A profile that fades should have a limit.
};

// Counts samples without naming anything. A sample like an earlier one allocates nothing.
class Profile final : public SampleSink {
 public:
  Profile(std::shared_ptr<const records::RunDescription> run,
          std::shared_ptr<const binary::ModuleTable> modules, Detail detail = {});

  void on_sample(const Sample& sample) override;
  void on_record(records::Record record) override;
  void on_batch_end() override;

  // Scales every count by `factor`, and forgets those that have faded away. Zero clears them.
  void fade(double factor);

  Snapshot snapshot();
  // The shares of threads and CPUs are estimates.
  bool is_pooling() const { return counts_.is_pooling(); }

 private:
  u32 index_of(const process::ThreadLabel& thread) {
    return thread.serial == recent_serial_ ? recent_thread_ : find_or_add(thread);
  }
  u32 find_or_add(const process::ThreadLabel& thread);
  void name_earlier_samples(const records::CommRecord& comm);
  void tidy_if_needed();

  Detail detail_;
  Snapshot current_;  // All but its counts, stacks and branch blocks.
  CountTable counts_;
  BranchCounter branches_;
  FlatMap<u32, u32> thread_indexes_;  // By serial.
  std::optional<u32> recent_serial_;
  u32 recent_thread_ = 0;
  FlatMap<i32, u32> unnamed_threads_;  // Their indexes, by tid.
  u64 lost_records_ = 0;
  u64 lost_samples_ = 0;
};

}  // namespace hotline::profile
