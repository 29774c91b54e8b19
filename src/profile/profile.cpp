#include "profile/profile.h"

#include <algorithm>
#include <utility>

#include "profile/wait_label.h"
#include "records/side_band.h"

namespace hotline::profile {

Profile::Profile(std::shared_ptr<const records::RunDescription> run,
                 std::shared_ptr<const binary::ModuleTable> modules, Detail detail)
    : detail_(std::move(detail)),
      current_{.run = std::move(run),
               .modules = std::move(modules),
               .derived_metrics = detail_.derived_metrics,
               .spans = {TimeRange()}},
      timer_(current_.run->timer()),
      span_(*current_.run),
      counts_(detail_.most_counts, Timeline(detail_.most_timed_counts, detail_.overflow)) {}

void Profile::on_sample(const Sample& sample) {
  const records::SampleRecord& fields = sample.fields;
  u32 labels = 0;
  if (detail_.labels.any()) {
    LabelSet kept = sample.labels.only(detail_.labels);
    if (detail_.labels[static_cast<size_t>(Label::time)]) {
      kept[Label::time].number = static_cast<i64>(fields.time - fields.time % detail_.time_quantum);
    }
    labels = index_of(kept);
  }
  std::span stack = detail_.callers ? sample.stack : sample.stack.first(1);
  std::array<SampledFrame, 2> leaves;
  if (!detail_.callers && stack.front().frame.is_machinery) [[unlikely]] {
    stack = leaves = {sample.stack.front(), sample.stack[sample.leaf_index()]};
  }
  counts_.add(stack, {sample.metric, index_of(sample.thread.label), labels},
              {static_cast<double>(sample.count), static_cast<double>(fields.period)}, fields.time);
  if (!fields.branches.empty()) branches_.add(sample, current_.run->events[fields.event]);
  current_.spans.front().extend_to(fields.time);
  current_.total.add(fields.mode, sample.count);
  if (sample.metric == timer_ && fields.tid != 0 && !WaitLabel::of(sample.labels).is_waiting()) {
    current_.total.cpu_time += fields.period;
  }
  current_.total.exact += fields.exact() ? sample.count : 0;
}

bool Profile::takes_sums() const {
  return detail_.most_timed_counts == 0 && !detail_.most_counts &&
         !detail_.labels[static_cast<size_t>(Label::time)];
}

u32 Profile::index_of(const LabelSet& labels) {
  u32& recent = recent_labels_[static_cast<u64>(labels[Label::cpu].number) % recent_labels_.size()];
  if (current_.label_sets[recent] == labels) return recent;
  const auto [entry, is_new] = label_indexes_.try_emplace(labels, current_.label_sets.size());
  if (is_new) current_.label_sets.push_back(labels);
  return recent = entry->second;
}

u32 Profile::find_or_add(const process::ThreadLabel& thread) {
  std::vector<process::ThreadLabel>& threads = current_.threads;
  const auto [entry, is_new] = thread_indexes_.try_emplace(thread.serial, threads.size());
  if (is_new) threads.push_back(thread);
  if (is_new && thread.process == 0 && detail_.most_timed_counts != 0) {
    threads.back().process = processes_.id_of(thread.pid);
  }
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

void Profile::on_record(const records::SideBand& record) {
  span_.on_record(record);
  if (detail_.most_timed_counts != 0) processes_.on_record(record);
  if (const auto* comm = record.as<records::CommRecord>()) name_earlier_samples(*comm);
  if (record.type() == records::RecordType::fork)
    unnamed_threads_.erase(record.as<records::TaskRecord>()->tid);
}

void Profile::on_losses(const Losses& losses) {
  current_.total.lost = losses.records;
  current_.total.throttled = losses.throttles;
}

void Profile::on_batch_end() { compact_if_needed(); }

void Profile::decay(double factor) {
  at_last_decay_ = current_.total;
  branches_.decay(factor);
  counts_.decay(factor);
  constexpr u64 live_history = 900'000'000'000;
  if (const u64 now = current_.spans.front().last; now > live_history) {
    counts_.forget_times_before(now - live_history);
    processes_.forget_ended_before(now - live_history);
  }
  compact_if_needed();
}

void Profile::compact_if_needed() {
  if (!counts_.needs_compaction()) return;
  const std::vector<process::ThreadLabel> threads = std::exchange(current_.threads, {});
  thread_indexes_.clear();
  recent_serial_.reset();
  unnamed_threads_.clear();
  counts_.compact([&](u32 thread) { return index_of(threads[thread]); });
}

Snapshot Profile::snapshot() {
  counts_.flush();
  Snapshot snapshot = current_;
  const TimeRange span = span_.with(current_.spans.front());
  snapshot.elapsed = span.length();
  snapshot.start = span.empty() ? 0 : span.first;
  snapshot.processes = processes_.lives();
  snapshot.counts = counts_.counts();
  snapshot.set_stacks(counts_.stacks());
  snapshot.timeline = counts_.sealed_timeline();
  snapshot.recent = snapshot.total - at_last_decay_;
  snapshot.branch_blocks = branches_.blocks();
  return snapshot;
}

}  // namespace hotline::profile
