#include "session/record/preamble.h"

#include <algorithm>

#include <sys/mman.h>

#include "binary/jit/jit_modules.h"
#include "process/machine.h"

namespace hotline::session {
namespace {

ProcessAddress end_of_mapping(const records::MmapRecord& mapping) {
  return mapping.start + mapping.size;
}

}  // namespace

void Preamble::apply(const records::SideBand& record) {
  if (const auto* mapping = record.as<records::MmapRecord>()) apply_mapping(*mapping);
  if (const auto* comm = record.as<records::CommRecord>();
      comm != nullptr && comm->function.empty())
    apply_name(*comm);
  if (const auto* task = record.as<records::TaskRecord>()) {
    record.type() == records::RecordType::fork ? apply_fork(*task) : apply_exit(*task);
  }
  if (const auto* symbol = record.as<records::KsymbolRecord>()) {
    kernel_symbols_.erase(symbol->start);
    if (!symbol->removed) kernel_symbols_[symbol->start] = {*symbol, std::string(symbol->name)};
  }
}

Preamble::Process& Preamble::process_with(i32 pid) {
  Process& process = processes_[pid];
  if (process.serial == 0) process.serial = ++last_serial_;
  return process;
}

void Preamble::apply_mapping(const records::MmapRecord& mapping) {
  Region added{mapping, std::string(mapping.path)};
  added.mapping.path = {};
  if (mapping.mode != records::CpuMode::user) {
    std::erase_if(kernel_, [&](const Region& part) { return part.mapping.start == mapping.start; });
    kernel_.push_back(std::move(added));
    return;
  }
  Process& process = process_with(mapping.pid);
  if (binary::is_jitdump_path(mapping.path) && process.jitdumps.empty())
    process.jitdumps.push_back(added);
  if (process.regions.use_count() > 1)
    process.regions = std::make_shared<Regions>(*process.regions);
  Regions& regions = *process.regions;

  const auto split_at = [&](ProcessAddress address) {
    const auto next = regions.lower_bound(address);
    if (next == regions.begin() || end_of_mapping(std::prev(next)->second.mapping) <= address)
      return next;
    Region& first = std::prev(next)->second;
    Region second = first;
    first.mapping.size = address - first.mapping.start;
    second.mapping.start = address;
    second.mapping.offset = second.mapping.offset + first.mapping.size;
    second.mapping.size -= first.mapping.size;
    return regions.emplace_hint(next, address, std::move(second));
  };
  const auto first = split_at(mapping.start);
  regions.erase(first, split_at(end_of_mapping(mapping)));
  regions[mapping.start] = std::move(added);
}

void Preamble::apply_name(const records::CommRecord& comm) {
  if (comm.exec) processes_.erase(comm.pid);
  Process& process = process_with(comm.pid);
  process.threads[comm.tid].name = comm.name;
  if (!comm.arguments.empty()) process.arguments = comm.arguments;
}

void Preamble::apply_fork(const records::TaskRecord& task) {
  Process child{.serial = ++last_serial_};
  Thread thread;
  if (const auto parent = processes_.find(task.parent_pid); parent != processes_.end()) {
    const auto parent_thread = parent->second.threads.find(task.parent_tid);
    if (parent_thread != parent->second.threads.end()) thread.name = parent_thread->second.name;
    if (!task.already_running) child.regions = parent->second.regions;
    if (!task.already_running) child.arguments = parent->second.arguments;
  }
  if (task.pid == task.tid) processes_[task.pid] = std::move(child);
  process_with(task.pid).threads[task.tid] = std::move(thread);
}

void Preamble::apply_exit(const records::TaskRecord& task) {
  if (const auto process = processes_.find(task.pid); process != processes_.end()) {
    process->second.threads[task.tid].exit_time = task.time;
    exits_.push_back({task.pid, task.tid, task.time});
  }
  for (; !exits_.empty() && exits_.front().time + process::Machine::afterlife < task.time;
       exits_.pop_front()) {
    const auto& [pid, tid, time] = exits_.front();
    const auto process = processes_.find(pid);
    if (process == processes_.end()) continue;
    std::map<i32, Thread>& threads = process->second.threads;
    // Its id may have been used again since.
    if (const auto thread = threads.find(tid);
        thread != threads.end() && thread->second.exit_time == time) {
      threads.erase(thread);
    }
    if (threads.empty()) processes_.erase(process);
  }
}

records::SampleId Preamble::id_of(i32 pid, i32 tid, u64 time) const {
  return {.pid = pid,
          .tid = tid,
          .time = time,
          .id = tracking_.ids.empty() ? 0 : tracking_.ids.front()};
}

void Preamble::describe(i32 pid, const Process& process, records::Encoder& output) const {
  // Generated code that came with a fork is named by the map of the process that made it. Only a
  // fork from that process says so.
  std::optional<i32> maker;
  const auto is_inherited_code = [&](const Region& region) {
    if (region.mapping.pid == pid || region.path != "//anon" ||
        (region.mapping.protection & PROT_EXEC) == 0)
      return false;
    const auto found = processes_.find(region.mapping.pid);
    return found != processes_.end() && found->second.serial < process.serial;
  };
  for (const auto& [start, region] : *process.regions) {
    if (is_inherited_code(region)) maker = region.mapping.pid;
  }
  if (maker) output.fork({pid, *maker, pid, *maker}, id_of(pid, pid));

  for (const auto& [tid, thread] : process.threads) {
    const bool is_first = tid == process.threads.begin()->first;
    if (thread.name.empty()) continue;
    output.comm({pid, tid, false, thread.name, is_first ? process.arguments : std::string_view()},
                id_of(pid, tid));
  }
  const auto describe_region = [&](const Region& region) {
    records::MmapRecord mapping = region.mapping;
    mapping.pid = pid;
    mapping.tid = process.threads.empty() || process.threads.contains(pid)
                      ? pid
                      : process.threads.begin()->first;
    mapping.path = region.path;
    output.mmap(mapping, id_of(pid, mapping.tid));
  };
  std::ranges::for_each(process.jitdumps, describe_region);
  for (const auto& [start, region] : *process.regions) {
    if (!is_inherited_code(region)) describe_region(region);
  }
}

ByteBuffer Preamble::records() const {
  ByteBuffer bytes;
  records::Encoder output(tracking_, bytes);
  for (auto [mapping, path] : kernel_) {
    mapping.path = path;
    output.mmap(mapping, id_of(mapping.pid, mapping.tid));
  }
  for (auto [start, kept] : kernel_symbols_) {
    kept.symbol.name = kept.name;
    output.ksymbol(kept.symbol, id_of(0, 0));
  }
  std::map<u64, i32> oldest_first;
  for (const auto& [pid, process] : processes_) oldest_first[process.serial] = pid;
  for (const auto& [serial, pid] : oldest_first) describe(pid, processes_.at(pid), output);
  return bytes;
}

ByteBuffer Preamble::end_mark(u64 time) const {
  ByteBuffer bytes;
  for (const auto& [pid, process] : processes_) {
    for (const auto& [tid, thread] : process.threads) {
      if (thread.exit_time != 0 || thread.name.empty()) continue;
      records::Encoder(tracking_, bytes)
          .comm({pid, tid, false, thread.name}, id_of(pid, tid, time));
      return bytes;
    }
  }
  return bytes;
}

}  // namespace hotline::session
