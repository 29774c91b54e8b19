#include "analysis/waits/locks.h"

#include <algorithm>
#include <map>
#include <set>

#include "profile/lock_functions.h"

namespace hotline::analysis {
namespace {

using profile::Count;
using profile::WaitLabel;

// The samples of one lock, or of several of one name.
struct LockCounts {
  std::string_view text;
  double waited = 0;
  size_t instances = 1;
  std::vector<const Count*> waits;
  std::vector<const Count*> causes;
};

// Heaviest first. One that has under a tenth of its name's time joins the others that do.
std::vector<LockCounts> pooled(std::map<std::pair<std::string_view, LockId>, LockCounts> each) {
  std::map<std::string_view, double> by_name;
  std::vector<LockCounts> all;
  for (auto& [key, lock] : each) {
    by_name[lock.text] += lock.waited;
    if (lock.waited > 0) all.push_back(std::move(lock));
  }
  std::ranges::stable_sort(all, std::greater(), &LockCounts::waited);
  std::vector<LockCounts> locks;
  std::map<std::string_view, size_t> pools;
  for (LockCounts& lock : all) {
    const bool is_lesser = lock.waited < by_name[lock.text] / 10;
    if (!is_lesser || pools.try_emplace(lock.text, locks.size()).second) {
      locks.push_back(std::move(lock));
      continue;
    }
    LockCounts& pool = locks[pools[lock.text]];
    pool.waited += lock.waited;
    ++pool.instances;
    pool.waits.insert(pool.waits.end(), lock.waits.begin(), lock.waits.end());
    pool.causes.insert(pool.causes.end(), lock.causes.begin(), lock.causes.end());
  }
  return locks;
}

class SiteList {
 public:
  void add(const NamedFrame& code, double time, std::optional<Occupation> activity = {}) {
    LockSite& site = sites_.try_emplace({code.function, code.file, code.line}, code).first->second;
    site.percent += time;
    total_ += time;
    if (!activity) return;
    auto same = std::ranges::find_if(site.activities, [&](const Occupation& one) {
      return one.function == activity->function && one.state == activity->state;
    });
    if (same == site.activities.end()) same = site.activities.insert(same, *activity);
    same->percent += time;
  }

  double total() const { return total_; }

  std::vector<LockSite> ranked() const {
    std::vector<LockSite> sites;
    for (auto [key, site] : sites_) {
      for (Occupation& activity : site.activities) activity.percent *= 100 / site.percent;
      std::ranges::stable_sort(site.activities, std::greater(), &Occupation::percent);
      site.percent *= 100 / total_;
      sites.push_back(std::move(site));
    }
    std::ranges::stable_sort(sites, std::greater(), &LockSite::percent);
    return sites;
  }

 private:
  std::map<std::tuple<std::string_view, std::string_view, u32>, LockSite> sites_;
  double total_ = 0;
};

class LockDescriber {
 public:
  LockDescriber(const profile::Snapshot& snapshot, FrameNames& names, HoldingSites& holding_sites)
      : snapshot_(snapshot), names_(names), holding_sites_(holding_sites) {}

  Lock describe(const LockCounts& counts) {
    const profile::LabelSet& labels = snapshot_.labels_of(*counts.waits.front());
    const auto& [address, variable] = labels[profile::Label::lock];
    const bool has_address = address != profile::LabelValue::absent;
    Lock lock{.name = std::string(counts.text.substr(has_address ? counts.text.find(' ') + 1 : 0)),
              .variable = variable != nullptr && counts.instances == 1 ? variable : "",
              .kind = WaitLabel::of(labels).kind,
              .address = has_address ? static_cast<u64>(address) : 0,
              .instances = counts.instances,
              .wait_seconds = counts.waited / 1e9};
    add_causes(lock, counts, add_waiters(lock, counts));
    return lock;
  }

 private:
  const NamedFrame& code_at(StackSite site, const Count& count) const {
    return site.function != nullptr ? *site.function
                                    : names_.numbered(names_.number_at(count.stack)).back();
  }

  // Returns the functions that wait.
  std::set<std::string_view> add_waiters(Lock& lock, const LockCounts& counts) const {
    SiteList waiters;
    std::set<std::string_view> functions;
    FlatSet<std::pair<u32, i32>> threads;
    for (const Count* count : counts.waits) {
      const NamedFrame& code = code_at(waiting_site(snapshot_, *count, names_), *count);
      waiters.add(code, count->weight.period);
      functions.insert(code.function);
      const process::ThreadLabel& thread = snapshot_.threads[count->thread];
      threads.emplace(thread.recording, thread.tid);
    }
    lock.waiters = waiters.ranked();
    lock.waiting_threads = threads.size();
    return functions;
  }

  void add_causes(Lock& lock, const LockCounts& counts, const std::set<std::string_view>& takers) {
    SiteList holders;
    SiteList wakers;
    for (const Count* count : counts.causes) {
      const WaitLabel label = WaitLabel::of(snapshot_.labels_of(*count));
      lock.reveals_holder |= label.role == records::Role::holder;
      if (binary::ModuleTable::is_unseen(snapshot_.leaf_of(*count).module)) continue;
      if (label.role == records::Role::waker) {
        wakers.add(code_at(waking_site(*count), *count), count->weight.period);
      } else {
        const StackSite site = holding_sites_.find(snapshot_, *count, names_, lock.name, takers);
        holders.add(code_at(site, *count), count->weight.period,
                    Occupation{busy_in(*count), label.state});
      }
    }
    lock.holders = holders.ranked();
    lock.wakers = wakers.ranked();
    const double seen = lock.reveals_holder ? holders.total() : wakers.total();
    lock.seen_percent = std::min(100 * seen / counts.waited, 100.0);
  }

  // Beyond the functions that release the lock, if there are any.
  StackSite waking_site(const Count& count) const {
    constexpr int frames_of_a_release = 10;
    profile::StackId start = count.stack;
    int depth = 0;
    for (profile::StackId id = start; id != profile::empty_stack && depth++ < frames_of_a_release;
         id = snapshot_.stacks[id].caller) {
      const NamedFrame& function = names_.numbered(names_.number_at(id)).back();
      if (profile::releases_lock(function.function)) start = snapshot_.stacks[id].caller;
    }
    return own_site(snapshot_, start, names_, profile::releases_lock);
  }

  // The user's innermost function, or what that has called in a library.
  std::string_view busy_in(const Count& count) const {
    std::string_view callee;
    for (profile::StackId id = count.stack; id != profile::empty_stack;
         id = snapshot_.stacks[id].caller) {
      const std::span<const NamedFrame> functions = names_.numbered(names_.number_at(id));
      const auto own = std::ranges::find_if(functions, &NamedFrame::is_own);
      if (own != functions.end()) return callee.empty() ? own->function : callee;
      if (!functions.back().is_unnamed()) callee = functions.back().function;
      callee = callee.substr(0, callee.find('@'));
    }
    return callee;
  }

  const profile::Snapshot& snapshot_;
  FrameNames& names_;
  HoldingSites& holding_sites_;
};

}  // namespace

LockReport LockFinder::find(profile::SharedSnapshot snapshot, const Filter& filter) {
  if (!names_) {
    names_.emplace(*snapshot->modules, Naming{.inlined = false, .as_written = true});
    holding_sites_.emplace(*snapshot->modules);
  }
  names_->prepare(*snapshot);
  LockReport report{snapshot};
  FilterCache wanted(*snapshot->modules, filter);
  FlatSet<std::pair<u32, i32>> parked;
  std::map<std::pair<std::string_view, LockId>, LockCounts> each;
  for (const Count& count : snapshot->counts) {
    if (!snapshot->metric(count.metric).event->has_states()) continue;
    const process::ThreadLabel& thread = snapshot->threads[count.thread];
    const profile::LabelSet& labels = snapshot->labels_of(count);
    const WaitLabel wait = WaitLabel::of(labels);
    const bool is_own = wait.role == records::Role::own;
    if (is_own && !wanted.admits_task_of(*snapshot, count)) {
      if (thread.is_parked) parked.emplace(thread.recording, thread.tid);
      continue;
    }
    if (is_own) report.thread_seconds += count.weight.period / 1e9;
    if (wait.kind < records::WaitKind::futex) continue;
    if (is_own && is_lock(wait.kind)) report.lock_seconds += count.weight.period / 1e9;
    const std::string_view text = labels[profile::Label::wait].text_or_empty();
    LockCounts& lock = each[{text, LockId::of(thread, labels).value_or(LockId())}];
    lock.text = text;
    lock.waited += is_own ? count.weight.period : 0;
    (is_own ? lock.waits : lock.causes).push_back(&count);
  }
  report.parked_threads = parked.size();

  LockDescriber describer(*snapshot, *names_, *holding_sites_);
  for (const LockCounts& lock : pooled(std::move(each))) {
    report.locks.push_back(describer.describe(lock));
  }
  std::ranges::stable_sort(report.locks, std::greater(), [](const Lock& lock) {
    return std::pair(is_lock(lock.kind), lock.wait_seconds);
  });
  report.deadlocks = find_deadlocks(*snapshot, *names_);
  return report;
}

}  // namespace hotline::analysis
