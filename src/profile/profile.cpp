#include "profile/profile.h"

#include <algorithm>
#include <utility>

#include "records/side_band.h"

namespace hotline::profile {

using records::CpuMode;
using records::RecordType;

Profile::Profile(std::shared_ptr<const records::RunDescription> run,
                 std::shared_ptr<const binary::ModuleTable> modules, Detail detail)
    : detail_(detail),
      current_{.run = std::move(run), .modules = std::move(modules)},
      counts_(detail.most_counts) {}

void Profile::on_sample(const Sample& sample) {
  const records::SampleRecord& fields = sample.fields;
  const i32 cpu = detail_.cpus ? fields.cpu : records::SampleId::unknown;
  counts_.add(detail_.callers ? sample.stack : sample.stack.first(1),
              {fields.event, index_of(sample.thread.label), cpu}, fields.period);
  if (!fields.branches.empty()) branches_.add(sample, current_.run->events[fields.event]);

  Tally& total = current_.total;
  ++total.samples;
  total.kernel += fields.mode == CpuMode::kernel ? 1 : 0;
  total.user += fields.mode == CpuMode::user ? 1 : 0;
  total.guest_kernel += fields.mode == CpuMode::guest_kernel ? 1 : 0;
  total.guest_user += fields.mode == CpuMode::guest_user ? 1 : 0;
  total.exact += fields.exact() ? 1 : 0;
}

u32 Profile::find_or_add(const process::ThreadLabel& thread) {
  std::vector<process::ThreadLabel>& threads = current_.threads;
  const auto [entry, is_new] = thread_indexes_.try_emplace(thread.serial, threads.size());
  if (is_new) threads.push_back(thread);
  if (is_new && thread.comm.starts_with(':')) unnamed_threads_[thread.tid] = entry->second;
  recent_serial_ = thread.serial;
  return recent_thread_ = entry->second;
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
  if (record.type() == RecordType::lost_samples) {
    lost_samples_ += records::decode_lost(record).count;
  }
  // Since 6.1, perf ends a file by restating its LOST records as LOST_SAMPLES. Live, those are
  // the PMU's own losses.
  current_.total.lost =
      current_.run->live ? lost_records_ + lost_samples_ : std::max(lost_records_, lost_samples_);
}

void Profile::on_batch_end() { tidy_if_needed(); }

void Profile::fade(double factor) {
  branches_.fade(factor);
  counts_.fade(factor);
  tidy_if_needed();
}

void Profile::tidy_if_needed() {
  if (!counts_.is_untidy()) return;
  const std::vector<process::ThreadLabel> threads = std::exchange(current_.threads, {});
  thread_indexes_.clear();
  recent_serial_.reset();
  unnamed_threads_.clear();
  counts_.tidy([&](u32 thread) { return index_of(threads[thread]); });
}

Snapshot Profile::snapshot() {
  counts_.settle();
  Snapshot snapshot = current_;
  snapshot.counts = counts_.counts();
  snapshot.stacks = counts_.stacks();
  snapshot.branch_blocks = branches_.blocks();
  return snapshot;
}

}  // namespace hotline::profile
