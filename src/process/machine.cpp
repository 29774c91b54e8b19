#include "process/machine.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include "records/sample_record.h"

namespace hotline::process {
namespace {

using records::CpuMode;

constexpr std::string_view kernel_name = "[kernel.kallsyms]";

std::string placeholder_comm(i32 tid) { return tid == 0 ? "swapper" : fmt::format(":{}", tid); }

// perf lists the kernel's build id under the path of its vmlinux, when it found one.
bool is_kernel_image(const records::RecordedBuildId& entry) {
  return entry.mode == CpuMode::kernel && entry.path.starts_with('/') &&
         entry.path.find(".ko") == std::string::npos;
}

ProcessAddress end_of(ProcessAddress start, u64 size) {
  return start + std::min(size, ~start.value);
}

}  // namespace

Machine::Machine(const records::RunDescription& run, binary::ModuleTable& modules)
    : modules_(modules),
      clock_(run),
      run_start_(run.clock_reference ? run.clock_reference->clock_time : ~u64{0}) {
  for (const records::RecordedBuildId& entry : run.build_ids) {
    const std::string path(is_kernel_image(entry) ? kernel_name : entry.path);
    // Of two builds at one path, the list does not say which a mapping had.
    BuildId& id = recorded_build_ids_.try_emplace(path, entry.id).first->second;
    if (id != entry.id) id = {};
  }
}

binary::MappedFile Machine::describe(const records::MmapRecord& mapping, u64 time) const {
  const auto listed =
      recorded_build_ids_.find(mapping.path.starts_with(kernel_name) ? kernel_name : mapping.path);
  const bool use_listed = mapping.build_id.empty() && listed != recorded_build_ids_.end();
  return {.pid = mapping.pid,
          .start = mapping.start,
          .size = mapping.size,
          .offset = mapping.offset,
          .path = mapping.path,
          .build_id = use_listed ? listed->second : mapping.build_id,
          .content_id = mapping.evidence.content_id,
          .inode = mapping.inode,
          .inode_generation = mapping.inode_generation,
          .executable = (mapping.protection & PROT_EXEC) != 0,
          .mapped_ns = clock_.at_latest(time),
          .process_started_ns = mapping.evidence.process_started_ns};
}

u32 Machine::shared_memory_of(const records::MmapRecord& mapping) {
  if ((mapping.flags & MAP_SHARED) == 0) return 0;
  // The inode alone tells files apart, whatever path they were opened by.
  const std::string path(mapping.inode == 0 ? mapping.path : "");
  const SharedMemoryKey key{mapping.device_major, mapping.device_minor, mapping.inode, path};
  return shared_memories_.try_emplace(key, shared_memories_.size() + 1).first->second;
}

binary::ModuleId Machine::apply(const records::MmapRecord& mapping, u64 time) {
  if (mapping.mode == CpuMode::guest_user) return binary::ModuleTable::unknown;
  binary::MappedFile file = describe(mapping, time);
  const auto placed = [&](const binary::Placement& placement) {
    return Mapping{.start = mapping.start,
                   .end = end_of(mapping.start, mapping.size),
                   .first_byte = placement,
                   .kind = modules_[placement.module].kind(),
                   .executable = file.executable,
                   .is_constant = (mapping.protection & (PROT_READ | PROT_WRITE)) == PROT_READ &&
                                  (mapping.flags & MAP_SHARED) == 0,
                   .shared_memory = shared_memory_of(mapping),
                   .shared_offset = mapping.offset};
  };
  const bool in_guest = mapping.mode == CpuMode::guest_kernel;
  if (in_guest || mapping.mode == CpuMode::kernel) {
    const Mapping code = placed(modules_.add_kernel_mapping(file, in_guest));
    (in_guest ? guest_kernel_ : kernel_).insert(code);
    return code.first_byte.module;
  }

  Process& process = *find_or_add(mapping.pid, mapping.tid).process;
  if (file.process_started_ns == 0) file.process_started_ns = process.started_ns;
  if (const Mapping* earlier = process.files.first_ending_after(mapping.start);
      earlier != nullptr && earlier->executable &&
      earlier->start < end_of(mapping.start, mapping.size)) {
    file.replaced_code = &modules_[earlier->first_byte.module];
  }
  const Mapping added = placed(modules_.add_user_mapping(file));
  process.memory.insert(added);
  if (added.kind == binary::ModuleKind::file &&
      !modules_[added.first_byte.module].fingerprint().empty()) {
    process.files.insert(added);
  }
  return added.first_byte.module;
}

void Machine::apply(const records::KsymbolRecord& symbol) {
  const binary::Placement placement =
      symbol.removed
          ? binary::Placement{binary::ModuleTable::unknown, FileOffset(symbol.start.value)}
          : modules_.add_kernel_symbol(symbol.start, symbol.size, symbol.name);
  kernel_.insert({.start = symbol.start,
                  .end = end_of(symbol.start, symbol.size),
                  .first_byte = placement,
                  .kind = modules_[placement.module].kind(),
                  .executable = true});
}

void Machine::apply(const records::CommRecord& comm, u64 time) {
  Thread& thread = find_or_add(comm.pid, comm.tid);
  if (comm.exec) {
    // With no fork on record it is the launched command, which began with the run.
    const i64 forked_ns = thread.process->started_ns;
    const i64 started_ns =
        forked_ns != 0 ? forked_ns : clock_.at_earliest(std::min(time, run_start_));
    thread.process = start_process(
        comm.pid, {.started_ns = started_ns, .parent_pid = thread.process->parent_pid});
  }
  if (comm.pid == comm.tid) thread.process->name = comm.name;
  if (!comm.arguments.empty()) {
    thread.process->arguments = std::make_shared<std::string>(comm.arguments);
  }
  thread.label.arguments = thread.process->arguments;
  // A second thread that calls exec takes over the id of the main thread, whose exit has just been
  // recorded. The new serial keeps it from being forgotten as that thread.
  if (thread.label.comm == comm.name && !comm.exec) return;
  thread.label.comm = comm.name;
  thread.label.serial = ++last_serial_;
}

void Machine::apply_fork(const records::TaskRecord& task) {
  const auto found = threads_.find(task.parent_tid);
  const bool parent_known = found != threads_.end() && found->second->label.pid == task.parent_pid;
  const Thread* parent = parent_known ? found->second.get() : nullptr;
  const bool parent_named = parent_known && !parent->label.comm.starts_with(':');
  std::string comm = parent_named ? parent->label.comm : placeholder_comm(task.tid);

  if (task.pid != task.tid) {
    add_thread(task.pid, task.tid, std::move(comm), process_with(task.pid));
    return;
  }
  Process child;
  if (!task.already_running) {
    child = *process_with(task.parent_pid);
    child.parent_pid = task.parent_pid;
    child.name = comm;
    child.started_ns = clock_.at_earliest(task.time);
  }
  add_thread(task.pid, task.tid, std::move(comm), start_process(task.pid, std::move(child)));
}

void Machine::apply_exit(const records::TaskRecord& task) {
  if (const auto found = threads_.find(task.tid); found != threads_.end()) {
    exited_.push_back({task.tid, found->second->label.serial, task.time});
  }
  forget_threads_exited_before(task.time - std::min(task.time, afterlife));
}

void Machine::forget_threads_exited_before(u64 time) {
  for (; !exited_.empty() && exited_.front().time < time; exited_.pop_front()) {
    const auto found = threads_.find(exited_.front().tid);
    if (found == threads_.end() || found->second->label.serial != exited_.front().serial) continue;
    const i32 pid = found->second->label.pid;
    recent_ = nullptr;
    threads_.erase(found);
    // The main thread's exit does not end a process; the last thread's does.
    if (processes_[pid].expired()) {
      processes_.erase(pid);
      modules_.end_process(pid);
    }
  }
}

void Machine::prefetch(const FewTids& tids) const {
  std::array<const Thread*, std::tuple_size_v<FewTids>> found;
  size_t count = 0;
  for (const i32 tid : tids) {
    const auto entry = threads_.find(tid);
    if (entry == threads_.end()) continue;
    found[count] = entry->second.get();
    __builtin_prefetch(found[count++]);
  }
  for (size_t next = 0; next < count; ++next) __builtin_prefetch(found[next]->process.get());
}

void Machine::mark_modules(binary::ModuleSet& in_use) const {
  FlatSet<const Process*> processes;
  for (const auto& [tid, thread] : threads_) processes.insert(thread->process.get());
  for (const Process* process : processes) {
    for (const AddressSpace* space : {&process->memory, &process->files}) {
      for (const Mapping* mapping = space->first_ending_after({}); mapping != nullptr;
           mapping = space->first_ending_after(mapping->end)) {
        in_use.insert(mapping->first_byte.module);
      }
    }
  }
}

binary::Location Machine::locate(const Thread& thread, CpuMode mode, ProcessAddress address,
                                 u64 time) {
  const FileOffset unplaced(address.value);
  if (mode == CpuMode::user) {
    const Mapping* mapping = find_mapping(*thread.process, address);
    if (mapping == nullptr) return {binary::ModuleTable::unknown, unplaced};
    const binary::Location location = mapping->locate(address);
    const bool is_jit = mapping->kind == binary::ModuleKind::jit;
    return is_jit ? modules_.locate_jit_code(location, time) : location;
  }
  if (mode == CpuMode::kernel) return kernel_.locate(address);
  if (mode == CpuMode::guest_kernel) {
    const Mapping* mapping = guest_kernel_.find(address);
    if (mapping != nullptr) return mapping->locate(address);
    return {modules_.guest_kernel(), unplaced};
  }
  return {binary::ModuleTable::unknown, unplaced};
}

Thread& Machine::find_or_add(i32 pid, i32 tid) {
  const auto found = threads_.find(tid);
  // Another pid means that the tid was reused, and the fork lost.
  const bool known = found != threads_.end() &&
                     (found->second->label.pid == pid || pid == records::SampleId::unknown);
  return known ? *found->second : add_thread(pid, tid, placeholder_comm(tid), process_with(pid));
}

Thread& Machine::add_thread(i32 pid, i32 tid, std::string comm, std::shared_ptr<Process> process) {
  recent_ = nullptr;
  std::unique_ptr<Thread>& slot = threads_[tid];
  slot = std::make_unique<Thread>(ThreadLabel{++last_serial_, pid, tid, std::move(comm)},
                                  std::move(process));
  slot->label.arguments = slot->process->arguments;
  return *slot;
}

std::shared_ptr<Process> Machine::process_with(i32 pid) {
  const auto found = processes_.find(pid);
  std::shared_ptr<Process> process = found == processes_.end() ? nullptr : found->second.lock();
  return process ? process : start_process(pid, {});
}

std::shared_ptr<Process> Machine::start_process(i32 pid, Process process) {
  if (processes_.contains(pid)) modules_.end_process(pid);
  process.serial = ++last_serial_;
  auto started = std::make_shared<Process>(std::move(process));
  processes_[pid] = started;
  return started;
}

}  // namespace hotline::process
