#include "profile/profile.h"

#include <algorithm>
#include <array>
#include <utility>

#include "profile/thinning.h"
#include "records/side_band.h"

namespace hotline::profile {
namespace {

using records::CpuMode;
using records::RecordType;

// A function spread over so many addresses that each has a single sample loses this much of its
// weight by having faded counts forgotten.
constexpr double faded_away = 1.0 / 256;

// A live profile with more counts is thinned to half as many.
constexpr size_t most_live_counts = 400'000;

constexpr size_t most_uncounted = 128;

bool has_faded(const Count& count) { return count.weight.samples < faded_away; }

}  // namespace

Profile::Profile(std::shared_ptr<const records::RunDescription> run,
                 std::shared_ptr<const binary::ModuleTable> modules, Detail detail)
    : detail_(detail), current_{.run = std::move(run), .modules = std::move(modules)} {
  uncounted_.reserve(most_uncounted);
}

void Profile::on_sample(const Sample& sample) {
  const records::SampleRecord& fields = sample.fields;
  const bool with_callers = detail_.callers && sample.stack.size() > 1;
  const StackId caller = with_callers ? stacks_.intern(sample.stack.subspan(1)) : empty_stack;
  const i32 cpu = detail_.cpus ? fields.cpu : records::SampleId::unknown;
  uncounted_.push_back(
      {{{sample.leaf(), caller}, fields.event, index_of(sample.thread.label), cpu}, fields.period});
  if (uncounted_.size() == most_uncounted) count_the_uncounted();
  if (!fields.branches.empty()) branches_.add(sample, current_.run->events[fields.event]);

  Tally& total = current_.total;
  ++total.samples;
  total.kernel += fields.mode == CpuMode::kernel ? 1 : 0;
  total.user += fields.mode == CpuMode::user ? 1 : 0;
  total.guest_kernel += fields.mode == CpuMode::guest_kernel ? 1 : 0;
  total.guest_user += fields.mode == CpuMode::guest_user ? 1 : 0;
  total.exact += fields.exact() ? 1 : 0;
}

u32 Profile::index_of(const process::ThreadLabel& thread) {
  std::vector<process::ThreadLabel>& threads = current_.threads;
  if (recent_thread_ < threads.size() && threads[recent_thread_].serial == thread.serial) {
    return recent_thread_;
  }
  const auto [entry, is_new] = thread_indexes_.try_emplace(thread.serial, threads.size());
  if (is_new) threads.push_back(thread);
  if (is_new && thread.comm.starts_with(':')) unnamed_threads_[thread.tid] = entry->second;
  return recent_thread_ = entry->second;
}

u32 Profile::add_count(const Key& key) {
  const auto index = static_cast<u32>(current_.counts.size());
  count_indexes_.emplace(key, index);
  current_.counts.push_back({key.event, key.thread, stacks_.intern(key.leaf), key.cpu});
  return index;
}

void Profile::count_the_uncounted() {
  std::array<u32, most_uncounted> indexes;
  for (size_t sample = 0; sample < uncounted_.size(); ++sample) {
    const auto known = count_indexes_.find(uncounted_[sample].key);
    indexes[sample] =
        known != count_indexes_.end() ? known->second : add_count(uncounted_[sample].key);
  }
  for (size_t sample = 0; sample < uncounted_.size(); ++sample) {
    current_.counts[indexes[sample]].weight += {1, static_cast<double>(uncounted_[sample].period)};
  }
  uncounted_.clear();
}

// As in perf, a thread's first name also goes to the samples that came before it.
void Profile::name_earlier_samples(const records::CommRecord& comm) {
  const auto unnamed = unnamed_threads_.find(comm.tid);
  if (unnamed == unnamed_threads_.end()) return;
  current_.threads[unnamed->second].comm = comm.name;
  unnamed_threads_.erase(unnamed);
}

void Profile::on_record(records::Record record) {
  if (record.type() == RecordType::comm) name_earlier_samples(records::decode_comm(record));
  if (record.type() == RecordType::fork) unnamed_threads_.erase(records::decode_task(record).tid);
  if (record.type() == RecordType::throttle) ++current_.total.throttled;
  if (record.type() == RecordType::lost) lost_records_ += records::decode_lost(record).count;
  if (record.type() == RecordType::lost_samples)
    lost_samples_ += records::decode_lost(record).count;
  // Since 6.1, perf ends a file by restating its LOST records as LOST_SAMPLES.
  current_.total.lost = std::max(lost_records_, lost_samples_);
}

void Profile::fade(double factor) {
  count_the_uncounted();
  branches_.fade(factor);
  size_t faded = 0;
  for (Count& count : current_.counts) {
    count.weight = {count.weight.samples * factor, count.weight.period * factor};
    faded += has_faded(count) ? 1 : 0;
  }
  // Dropping rebuilds every table, so wait until it is worth it.
  const size_t counts = current_.counts.size();
  if (faded * 4 > counts || counts > most_live_counts) drop_light_counts();
}

void Profile::drop_light_counts() {
  std::vector<Count> counts = std::exchange(current_.counts, {});
  std::erase_if(counts, has_faded);
  if (counts.size() > most_live_counts) thin(counts, most_live_counts / 2);
  std::vector<bool> used(stacks_.nodes().size());
  for (const Count& count : counts) used[count.stack] = true;
  const std::vector<StackId> new_ids = stacks_.keep_only(std::move(used));

  const std::vector<process::ThreadLabel> threads = std::exchange(current_.threads, {});
  count_indexes_.clear();
  thread_indexes_.clear();
  unnamed_threads_.clear();
  for (const Count& count : counts) {
    const StackNode leaf = stacks_.nodes()[new_ids[count.stack]];
    const u32 index = add_count({leaf, count.event, index_of(threads[count.thread]), count.cpu});
    current_.counts[index].weight = count.weight;
  }
}

Snapshot Profile::snapshot() {
  count_the_uncounted();
  Snapshot snapshot = current_;
  snapshot.stacks = stacks_.nodes();
  snapshot.branch_blocks = branches_.blocks();
  return snapshot;
}

}  // namespace hotline::profile
