#include "profile/process_table.h"

#include <algorithm>

namespace hotline::profile {

void ProcessTable::on_record(const records::SideBand& record) {
  if (const auto* comm = record.as<records::CommRecord>()) {
    if (comm->pid != comm->tid) return;
    ProcessLife& life = life_of(comm->pid);
    if (comm->exec || life.name.empty()) life.name = comm->name;
    if (comm->exec) life.arguments = nullptr;
    if (!comm->arguments.empty()) life.arguments = std::make_shared<std::string>(comm->arguments);
    // The main thread exits when another calls exec.
    if (comm->exec) life.end = 0;
  }
  const auto* task = record.as<records::TaskRecord>();
  if (task == nullptr || task->pid != task->tid) return;
  if (record.type() == records::RecordType::exit) {
    life_of(task->pid).end = record.time;
  } else if (!task->already_running) {
    const ProcessLife parent = life_of(task->parent_pid);
    ProcessLife& child = add(task->pid);
    child = {child.id, parent.id, task->pid, parent.name, parent.arguments, record.time};
  }
}

ProcessLife& ProcessTable::life_of(i32 pid) {
  const auto known = ids_.find(pid);
  return known == ids_.end()
             ? add(pid)
             : *std::ranges::lower_bound(lives_, known->second, {}, &ProcessLife::id);
}

ProcessLife& ProcessTable::add(i32 pid) {
  ids_[pid] = ++last_id_;
  return lives_.emplace_back(ProcessLife{.id = last_id_, .pid = pid});
}

void ProcessTable::forget_ended_before(u64 time) {
  constexpr size_t most_lives = 20'000;
  size_t excess = lives_.size() - std::min(lives_.size(), most_lives);
  std::erase_if(lives_, [&](const ProcessLife& life) {
    if (life.end == 0 || (life.end >= time && excess == 0)) return false;
    excess -= std::min<size_t>(excess, 1);
    if (const auto id = ids_.find(life.pid); id != ids_.end() && id->second == life.id)
      ids_.erase(id);
    return true;
  });
}

const ProcessLife* find_process(std::span<const ProcessLife> lives, u32 id) {
  const auto found = std::ranges::lower_bound(lives, id, {}, &ProcessLife::id);
  return found != lives.end() && found->id == id ? &*found : nullptr;
}

}  // namespace hotline::profile
