#include "analysis/hot_spots/key_tables.h"

#include <fmt/format.h>

#include "base/file.h"

namespace hotline::analysis {
namespace {

std::string function_cell(const NamedFrame& code) {
  if (!code.function.empty()) return code.label();
  const u64 offset = code.frame.offset.value;
  return offset == 0 ? std::string(16, '0') : fmt::format("{:#018x}", offset);
}

// Without a line, perf says where in the function, or failing that, where in the object.
std::string line_cell(const NamedFrame& code) {
  if (!code.file.empty()) {
    // The debug information has the lines of only one of the functions that share some code.
    const bool is_shared = code.symbol != nullptr && !code.module->sharers_of(*code.symbol).empty();
    return fmt::format("{}:{}{}", code.file_name, code.line, is_shared ? " [shared]" : "");
  }
  const FileOffset offset = code.frame.offset;
  const std::optional<ElfAddress> address = code.module->address_of(offset);
  if (code.symbol && address && !code.inlined) {
    return fmt::format("{}+{}", code.function, *address - code.symbol->start);
  }
  return fmt::format("{}[{:x}]", code.module->name(), address ? address->value : offset.value);
}

}  // namespace

TaskTable::TaskTable(const profile::Snapshot& snapshot, const Fields& keys, std::deque<Task>& tasks)
    : snapshot_(snapshot),
      keys_(keys),
      tasks_(tasks),
      by_cpu_(contains(keys, Field::cpu)),
      by_thread_(snapshot.threads.size(), unknown) {
  for (const process::ThreadLabel& thread : snapshot.threads) {
    const process::ThreadLabel*& last = last_labels_[{thread.recording, thread.tid}];
    if (!last || last->serial < thread.serial) last = &thread;
  }
}

u32 TaskTable::index_of(const profile::Count& count) {
  const u64 thread_and_cpu = u64{count.thread} << 32 | static_cast<u32>(count.cpu);
  u32& index = by_cpu_ ? by_thread_and_cpu_.try_emplace(thread_and_cpu, unknown).first->second
                       : by_thread_[count.thread];
  if (index == unknown) {
    const Task task = task_of(count);
    index = by_key_.try_emplace(key_of(task), tasks_.size()).first->second;
    if (index == tasks_.size()) tasks_.push_back(task);
  }
  return index;
}

Task TaskTable::task_of(const profile::Count& count) const {
  const process::ThreadLabel& thread = snapshot_.threads[count.thread];
  const process::ThreadLabel& last = *last_labels_.at({thread.recording, thread.tid});
  const auto leader = last_labels_.find({thread.recording, thread.pid});
  return {.comm = thread.comm,
          .pid = thread.pid,
          .tid = thread.tid,
          .cpu = count.cpu,
          .thread_name = last.comm,
          .process_name = leader == last_labels_.end() ? last.comm : leader->second->comm,
          .recording = thread.recording};
}

TaskTable::Key TaskTable::key_of(const Task& task) const {
  const bool by_process = contains(keys_, Field::tgid);
  const bool by_thread = contains(keys_, Field::pid) || contains(keys_, Field::tid);
  return {contains(keys_, Field::comm) ? task.comm : std::string_view(), by_process ? task.pid : 0,
          by_thread ? task.tid : 0, by_cpu_ ? task.cpu : 0,
          by_process || by_thread ? task.recording : 0};
}

PlaceTable::PlaceTable(const Fields& keys, std::deque<Place>& places)
    : by_object_(contains(keys, Field::dso)),
      by_function_(contains(keys, Field::symbol)),
      by_line_(contains(keys, Field::srcline)),
      by_file_(contains(keys, Field::srcfile)),
      places_(places) {}

std::optional<u32> PlaceTable::find(const NamedFrame& code) const {
  const auto known = by_key_.find(key_of(code));
  return known == by_key_.end() ? std::nullopt : std::optional(known->second);
}

u32 PlaceTable::index_of(const NamedFrame& code, double period) {
  const auto [known, is_new] = by_key_.try_emplace(key_of(code), places_.size());
  const u32 index = known->second;
  if (is_new) {
    places_.push_back(
        {code, by_function_ ? function_cell(code) : "", by_line_ ? line_cell(code) : ""});
    heaviest_.push_back(period);
  } else if (period > heaviest_[index]) {
    places_[index].code = code;
    heaviest_[index] = period;
  }
  return index;
}

PlaceTable::Key PlaceTable::key_of(const NamedFrame& code) const {
  Key key;
  if (by_function_) {
    key.function = code.identity();
    key.mode = code.frame.mode;
  } else if (by_object_) {
    key.object = code.module->name();
  }
  if (by_line_) {
    key.source = line_cell(code);
  } else if (by_file_) {
    key.source = code.file_name;
  }
  return key;
}

}  // namespace hotline::analysis
