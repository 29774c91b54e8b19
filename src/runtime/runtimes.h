#pragma once

#include "base/flat_map.h"
#include "runtime/runtime.h"

namespace hotline::runtime {

// Finds the runtimes among the processes of a live run. For the ingesting thread.
class Runtimes {
 public:
  // The arguments must outlive it.
  Runtimes(const records::RunDescription& run, const binary::ModuleTable& modules,
           Notices& notices);

  // For each new mapping, once it is in the thread's memory.
  void note_mapping(const process::Thread& thread, ProcessAddress start);
  // A new process runs on in its parent's runtime, until it calls exec.
  void note_fork(const process::Thread& child);
  // Lets go of processes that have ended or called exec, and updates the notices.
  void end_batch();
  void mark_modules(binary::ModuleSet& in_use) const;
  void forget(const binary::ModuleSet& retired);

  // Null if it has none.
  Runtime* of(const process::Process& process) const {
    if (attached_.empty()) return nullptr;
    const auto found = attached_.find(process.serial);
    return found != attached_.end() ? found->second.runtime.get() : nullptr;
  }

 private:
  struct Attached {
    std::weak_ptr<process::Process> process;
    binary::ModuleId module{};
    ProcessAddress start;
    std::shared_ptr<Runtime> runtime;  // Null if it cannot be read.
  };

  Reader* reader_of(const binary::Module& module);

  const records::RunDescription& run_;
  const binary::ModuleTable& modules_;
  Notices& notices_;
  std::vector<std::unique_ptr<Reader>> readers_;
  FlatMap<binary::ModuleId, Reader*> recognised_;
  FlatMap<u32, Attached> attached_;  // By the process's serial.
};

}  // namespace hotline::runtime
