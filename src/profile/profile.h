#pragma once

#include <memory>
#include <vector>

#include "base/flat_map.h"
#include "profile/branch_counter.h"
#include "profile/snapshot.h"
#include "records/side_band.h"

namespace hotline::profile {

// What a profile tells apart, beside events, threads and sampled addresses.
struct Detail {
  bool callers = true;
  bool cpus = false;
};

// Counts samples without naming anything. A sample like an earlier one allocates nothing.
class Profile final : public SampleSink {
 public:
  Profile(std::shared_ptr<const records::RunDescription> run,
          std::shared_ptr<const binary::ModuleTable> modules, Detail detail = {});

  void on_sample(const Sample& sample) override;
  void on_record(records::Record record) override;

  // Scales every count by `factor`, and forgets those that have faded away. Zero clears them.
  // Where too many are left, it thins them: see thinning.h.
  void fade(double factor);

  Snapshot snapshot();

 private:
  // It holds the innermost node itself and not its id, which saves each sample a look-up.
  struct Key {
    StackNode leaf;
    records::EventIndex event;
    u32 thread;
    i32 cpu;

    bool operator==(const Key&) const = default;
    friend size_t hash_value(const Key& key) {
      return hash_of(key.event, key.cpu, key.thread, hash_value(key.leaf));
    }
  };

  struct Uncounted {
    Key key;
    u64 period;
  };

  u32 index_of(const process::ThreadLabel& thread);
  u32 add_count(const Key& key);
  void count_the_uncounted();
  void name_earlier_samples(const records::CommRecord& comm);
  void drop_light_counts();

  Detail detail_;
  Snapshot current_;  // All but its stacks and branch blocks.
  StackTree stacks_;
  BranchCounter branches_;
  // Counting is mostly cache misses. Done for many samples in a row, those overlap.
  std::vector<Uncounted> uncounted_;
  FlatMap<Key, u32> count_indexes_;
  FlatMap<u32, u32> thread_indexes_;  // By serial.
  u32 recent_thread_ = 0;
  FlatMap<i32, u32> unnamed_threads_;  // Their indexes, by tid.
  u64 lost_records_ = 0;
  u64 lost_samples_ = 0;
};

}  // namespace hotline::profile
