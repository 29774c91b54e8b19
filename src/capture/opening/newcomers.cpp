#include "capture/opening/newcomers.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/error.h"
#include "capture/system/system_files.h"
#include "records/side_band.h"

namespace hotline::capture {

Newcomers::Newcomers(const Scope& scope, const std::vector<EventSpec>& specs, const CpuRings& rings,
                     const records::RunDescription& run, DeclaredIds& declared_ids,
                     Notices& notices)
    : scope_(scope),
      specs_(specs),
      rings_(rings),
      declared_ids_(declared_ids),
      notices_(notices),
      decoder_(run.events) {
  for (const i32 pid : scope.processes()) known_.insert(pid);
}

void Newcomers::follow(records::Batch batch) {
  for (const records::Record record : batch) {
    if (record.type() == records::RecordType::fork) {
      known_.insert(records::decode_task(record).pid);
    } else if (record.type() == records::RecordType::lost) {
      records_were_lost_ = true;
    }
  }
  // A batch is empty when nothing is waiting. Otherwise its last record says how far they reach.
  const u64 look_time = std::chrono::nanoseconds(last_look_.time_since_epoch()).count();
  has_caught_up_ = batch.empty() || decoder_.time_of(batch.back()) > look_time;
}

std::vector<i32> Newcomers::attach_if_due() {
  if (!has_caught_up_ || Clock::now() - last_look_ < std::chrono::milliseconds(500)) return {};
  std::erase_if(attached_, [](EventSet& events) { return events.targets_have_exited(); });

  // A lost record may have been a suspect's FORK. It then has a parent that is sampled.
  const bool is_unsure = std::exchange(records_were_lost_, false);
  std::vector<i32> attached;
  for (const i32 pid : suspects_) {
    if (known_.contains(pid)) continue;
    const auto parent = static_cast<i32>(status_number(pid, "PPid").value_or(0));
    if (is_unsure && known_.contains(parent)) {
      known_.insert(pid);
    } else if (attach(pid)) {
      attached.push_back(pid);
    }
  }

  const std::vector<i32> present = all_processes();
  erase_if(known_, [&](i32 pid) { return !std::ranges::binary_search(present, pid); });
  suspects_.clear();
  for (const i32 pid : present) {
    if (!known_.contains(pid) && status_number(pid, "Uid") == scope_.user) suspects_.push_back(pid);
  }
  last_look_ = Clock::now();
  has_caught_up_ = false;
  return attached;
}

bool Newcomers::attach(i32 pid) {
  std::vector<EventSpec> specs = specs_;
  for (EventSpec& spec : specs) spec.event.ids.clear();
  const Scope scope{.kind = Scope::Kind::processes, .cpus = scope_.cpus, .pids = {pid}};
  const std::string children_file = fmt::format("/proc/{0}/task/{0}/children", pid);
  const std::string children = read_value(children_file);
  try {
    EventSet events(specs, scope, rings_, notices_);
    for (size_t index = 0; index < specs.size(); ++index) {
      declared_ids_.add(specs[index].event, specs_[index].event);
    }
    // A thread or child that is born meanwhile may count twice, so that waits for a calmer moment.
    if (!events.late_threads().empty()) return false;
    events.enable();
    if (read_value(children_file) != children) return false;
    attached_.push_back(std::move(events));
    known_.insert(pid);
    return true;
  } catch (const Error& error) {
    if (status_letter(pid) != 0) {
      notices_.set("newcomers", Severity::detail,
                   fmt::format("a new process is not sampled: {}", error.message()));
    }
    known_.insert(pid);
    return false;
  }
}

}  // namespace hotline::capture
