#include "analysis/waits/wait_explainer.h"

#include <atomic>
#include <mutex>

#include <fmt/format.h>

#include "base/parallel.h"
#include "sharing/line_identity.h"

namespace hotline::analysis {
namespace {

using profile::Label;

// One lock is of one kind, though some looks could tell only that it is a futex.
FlatMap<LockId, records::WaitKind> kinds_of_locks(const profile::Snapshot& snapshot) {
  FlatMap<LockId, records::WaitKind> kinds;
  for (const profile::Count& count : snapshot.counts) {
    const profile::LabelSet& labels = snapshot.labels_of(count);
    if (const auto id = LockId::of(snapshot.threads[count.thread], labels)) {
      kinds[*id] = std::max(kinds[*id], profile::WaitLabel::of(labels).kind);
    }
  }
  return kinds;
}

void put_names_in_labels(profile::Snapshot& snapshot, const LockNames& names) {
  FlatMap<LockId, records::WaitKind> kinds = kinds_of_locks(snapshot);
  FlatMap<std::pair<LockId, u32>, u32> renamed;
  const auto rename = [&](profile::Count count) {
    profile::LabelSet labels = snapshot.labels_of(count);
    const std::optional<LockId> id = LockId::of(snapshot.threads[count.thread], labels);
    if (!id) return count;
    const auto [entry, is_new] =
        renamed.try_emplace({*id, count.labels}, snapshot.label_sets.size());
    count.labels = entry->second;
    if (!is_new) return count;
    auto wait = profile::WaitLabel::of(labels);
    if (wait.kind == records::WaitKind::futex) wait.kind = std::max(wait.kind, kinds[*id]);
    const auto found = names.find(*id);
    const LockName name = found != names.end() ? found->second : LockName();
    const std::string subject = name.name.empty() ? fmt::format("{:#x}", id->address) : name.name;
    labels[Label::wait] = {
        wait.number(), snapshot.modules->keep(fmt::format("{} {}", name_of(wait.kind), subject))};
    if (!name.variable.empty()) labels[Label::lock].text = snapshot.modules->keep(name.variable);
    snapshot.label_sets.push_back(labels);
    return count;
  };
  if (!kinds.empty()) snapshot.recount(rename);
}

}  // namespace

struct WaitExplainer::Namer {
  explicit Namer(std::shared_ptr<const binary::ModuleTable> table)
      : modules(std::move(table)), namer(*modules) {}

  void name(const profile::Snapshot& snapshot, const LockAnchors& anchors) {
    const std::lock_guard lock(naming);
    auto found = std::make_shared<const LockNames>(namer.name_all(snapshot, anchors));
    const std::lock_guard brief(publishing);
    names = std::move(found);
  }

  std::shared_ptr<const binary::ModuleTable> modules;
  std::mutex naming;
  LockNamer namer;
  std::atomic<bool> is_busy = false;
  std::mutex publishing;
  std::shared_ptr<const LockNames> names = std::make_shared<LockNames>();
};

WaitExplainer::WaitExplainer(const records::RunDescription& run,
                             std::shared_ptr<const binary::ModuleTable> modules)
    : namer_(std::make_shared<Namer>(std::move(modules))) {
  begin_recording(0, run);
}

profile::Detail WaitExplainer::widened(profile::Detail detail) const {
  if (!has_waits()) return detail;
  detail.callers = true;
  detail.labels.set(static_cast<size_t>(Label::wait)).set(static_cast<size_t>(Label::lock));
  return detail;
}

void WaitExplainer::begin_recording(u32 number, const records::RunDescription& run) {
  recording_ = number;
  wall_ = run.wall_clock();
}

void WaitExplainer::on_sample(const profile::Sample& sample) {
  constexpr size_t most_anchors = 1 << 18;
  if (sample.metric != wall_) return;
  parked_.add(recording_, sample);
  std::optional<LockId> id = LockId::of(sample.thread.label, sample.labels);
  if (!id || anchors_.size() == most_anchors) return;
  id->recording = recording_;
  const auto anchor =
      sharing::anchor_in(sample.thread.process->memory, ProcessAddress(id->address));
  if (anchor) anchors_.try_emplace(*id, *anchor);
}

std::shared_ptr<const LockNames> WaitExplainer::names_for(const profile::Snapshot& snapshot,
                                                          Naming naming) {
  if (naming == Naming::at_once) {
    namer_->name(snapshot, anchors_);
  } else if (!anchors_.empty() && !namer_->is_busy.exchange(true)) {
    run_detached([namer = namer_, snapshot, anchors = anchors_] {
      namer->name(snapshot, anchors);
      namer->is_busy = false;
    });
  }
  const std::lock_guard lock(namer_->publishing);
  return namer_->names;
}

profile::Snapshot WaitExplainer::explain(profile::Snapshot snapshot, Naming naming) {
  if (!has_waits()) return snapshot;
  put_names_in_labels(snapshot, *names_for(snapshot, naming));
  const FlatSet<ParkedThreads::Id> parked = parked_.find();
  for (process::ThreadLabel& thread : snapshot.threads) {
    thread.is_parked = parked.contains({thread.recording, thread.tid});
  }
  return snapshot;
}

}  // namespace hotline::analysis
