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

namespace hotline::process {

// The sampled machine's threads and address spaces, as of the last record applied.
class Machine {
 public:
  Machine(const records::RunDescription& run, binary::ModuleTable& modules);

  void apply(const records::MmapRecord& mapping);
  void apply(const records::CommRecord& comm);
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

  // As process.memory.find(), but a guess from earlier calls mostly saves the search.
  const Mapping* find_mapping(const Process& process, ProcessAddress address) {
    u16& guess = guesses_[hash_of(process.serial, address.value >> 16, 0) >> 48];
    const Mapping* const first = process.memory.mappings().data();
    if (guess < process.memory.size() && first[guess].contains(address)) [[likely]] {
      return first + guess;
    }
    const Mapping* found = process.memory.find(address);
    if (found != nullptr) guess = found - first;
    return found;
  }

  // The code at an address of `thread`, or of the kernel beneath it, at `time`.
  binary::Location locate(const Thread& thread, records::CpuMode mode, ProcessAddress address,
                          u64 time);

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
  std::shared_ptr<Process> start_process(i32 pid, AddressSpace memory);
  void count_inherited(size_t mappings);
  void forget_threads_exited_before(u64 time);
  binary::MappedFile describe(const records::MmapRecord& mapping) const;
  u32 shared_memory_of(const records::MmapRecord& mapping);

  binary::ModuleTable& modules_;
  std::map<std::string, BuildId, std::less<>> recorded_build_ids_;
  AddressSpace kernel_;
  AddressSpace guest_kernel_;
  FlatMap<i32, std::unique_ptr<Thread>> threads_;
  FlatMap<i32, std::weak_ptr<Process>> processes_;
  std::deque<Exited> exited_;
  std::map<SharedMemoryKey, u32> shared_memories_;
  const Thread* recent_ = nullptr;
  std::vector<u16> guesses_ = std::vector<u16>(1 << 16);  // Indexes of mappings.
  size_t inherited_since_check_ = 0;
  u32 last_serial_ = 0;
};

}  // namespace hotline::process
