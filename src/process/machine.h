#pragma once

#include <array>
#include <deque>
#include <map>
#include <string>
#include <tuple>

#include "base/flat_map.h"
#include "base/hash.h"
#include "binary/module_table.h"
#include "process/thread.h"
#include "records/run_description.h"
#include "records/side_band.h"
#include "records/wall_clock.h"

namespace hotline::process {

// The sampled machine's threads and address spaces, as of the last record applied.
class Machine {
 public:
  // A thread is still sampled for a while after its EXIT record, as the kernel tears it down.
  static constexpr u64 afterlife = 2'000'000'000;

  Machine(const records::RunDescription& run, binary::ModuleTable& modules);

  // `time` is the record's. Returns the module that the mapping is of.
  binary::ModuleId apply(const records::MmapRecord& mapping, u64 time = 0);
  void apply(const records::CommRecord& comm, u64 time = 0);
  void apply(const records::KsymbolRecord& symbol);
  void apply_fork(const records::TaskRecord& task);
  void apply_exit(const records::TaskRecord& task);

  // Makes up a thread that no record has described. Valid until the next record is applied.
  const Thread& thread(i32 pid, i32 tid) {
    if (recent_ != nullptr && recent_->label.tid == tid && recent_->label.pid == pid) {
      return *recent_;
    }
    recent_ = &find_or_add(pid, tid);
    return *recent_;
  }

  // Brings these threads into the cache. One by one, each would wait for memory three times.
  using FewTids = std::array<i32, 8>;
  void prefetch(const FewTids& tids) const;

  // As process.memory.find(), but a hint from earlier calls mostly saves the search.
  const Mapping* find_mapping(const Process& process, ProcessAddress address) {
    return process.memory.find(address,
                               hints_[hash_of(process.serial, address.value >> 16, 0) >> 48]);
  }

  // The code at an address of `thread`, or of the kernel beneath it, at `time`.
  binary::Location locate(const Thread& thread, records::CpuMode mode, ProcessAddress address,
                          u64 time);

  // Adds all that any process has mapped.
  void mark_modules(binary::ModuleSet& in_use) const;

  const AddressSpace& kernel() const { return kernel_; }
  size_t thread_count() const { return threads_.size(); }

 private:
  struct Exited {
    i32 tid;
    u32 serial;
    u64 time;
  };
  using SharedMemoryKey = std::tuple<u32, u32, u64, std::string>;

  Thread& find_or_add(i32 pid, i32 tid);
  Thread& add_thread(i32 pid, i32 tid, std::string comm, std::shared_ptr<Process> process);
  std::shared_ptr<Process> process_with(i32 pid);
  std::shared_ptr<Process> start_process(i32 pid, Process process);
  void forget_threads_exited_before(u64 time);
  binary::MappedFile describe(const records::MmapRecord& mapping, u64 time) const;
  u32 shared_memory_of(const records::MmapRecord& mapping);

  binary::ModuleTable& modules_;
  records::WallClock clock_;
  u64 run_start_;  // By the records' clock. The largest time if it is not known.
  std::map<std::string, BuildId, std::less<>> recorded_build_ids_;
  AddressSpace kernel_;
  AddressSpace guest_kernel_;
  FlatMap<i32, std::unique_ptr<Thread>> threads_;
  FlatMap<i32, std::weak_ptr<Process>> processes_;
  std::deque<Exited> exited_;
  std::map<SharedMemoryKey, u32> shared_memories_;
  const Thread* recent_ = nullptr;
  std::vector<u8> hints_ = std::vector<u8>(1 << 16);
  u32 last_serial_ = 0;
};

}  // namespace hotline::process
