#include "analysis/waits/deadlocks.h"

#include <map>

#include "analysis/waits/wait_frames.h"
#include "profile/lock_functions.h"

namespace hotline::analysis {

// Each thread of a cycle has samples as a holder. They have its own stack, and its waiter's wait.
std::vector<Deadlock> find_deadlocks(const profile::Snapshot& snapshot, const FrameNames& names) {
  using ThreadKey = std::pair<u32, i32>;
  std::map<ThreadKey, const profile::Count*> holder_of;
  for (const profile::Count& count : snapshot.counts) {
    const i32 waiter = profile::WaitLabel::of(snapshot.labels_of(count)).deadlocked_waiter;
    if (waiter == 0) continue;
    const profile::Count*& known = holder_of[{snapshot.threads[count.thread].recording, waiter}];
    if (known == nullptr || count.weight.period > known->weight.period) known = &count;
  }

  std::vector<Deadlock> deadlocks;
  while (!holder_of.empty()) {
    const ThreadKey first = holder_of.begin()->first;
    std::vector<const profile::Count*> holders;
    ThreadKey next = first;
    while (const auto link = holder_of.extract(next)) {
      holders.push_back(link.mapped());
      next.second = snapshot.threads[holders.back()->thread].tid;
    }
    if (next != first) continue;

    Deadlock& cycle = deadlocks.emplace_back();
    const profile::Count* own = holders.back();
    for (const profile::Count* holder : holders) {
      const process::ThreadLabel& thread = snapshot.threads[own->thread];
      const profile::LabelSet& labels = snapshot.labels_of(*holder);
      const StackSite site = own_site(snapshot, own->stack, names, profile::wraps_lock);
      cycle.push_back({thread.tid, thread.comm,
                       site.function != nullptr
                           ? *site.function
                           : names.numbered(names.number_at(own->stack)).back(),
                       std::string(what_is_waited_for(labels)),
                       static_cast<u64>(std::max<i64>(labels[profile::Label::lock].number, 0))});
      own = holder;
    }
  }
  return deadlocks;
}

}  // namespace hotline::analysis
