#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/flat_map.h"
#include "records/encoder.h"

namespace hotline::session {

// What a file needs first if it starts in the middle of a run: the kernel, the threads and their
// mappings, as of the last record applied. Its size follows what is alive, not what has been.
class Preamble {
 public:
  // `tracking` is the run's first event.
  explicit Preamble(records::Event tracking) : tracking_(std::move(tracking)) {}

  void apply(const records::SideBand& record);

  // They have no times, like those with which a run describes what was there before it.
  ByteBuffer records() const;
  // A record that changes nothing, and shows that an idle file lasted until then. It may be empty.
  ByteBuffer end_mark(u64 time) const;

 private:
  struct Region {
    records::MmapRecord mapping;  // Its pid is that of the process that made it.
    std::string path;
  };
  using Regions = std::map<ProcessAddress, Region>;  // Disjoint.
  struct Thread {
    std::string name;
    u64 exit_time = 0;
  };
  struct Process {
    u64 serial = 0;
    std::shared_ptr<Regions> regions = std::make_shared<Regions>();  // Shared until either changes.
    // A runtime announces its jitdump by mapping it, and need not keep that mapping.
    std::vector<Region> jitdumps;
    std::string arguments;
    std::map<i32, Thread> threads;
  };
  struct Exit {
    i32 pid = 0;
    i32 tid = 0;
    u64 time = 0;
  };
  struct KernelSymbol {
    records::KsymbolRecord symbol;
    std::string name;
  };

  Process& process_with(i32 pid);
  void apply_mapping(const records::MmapRecord& mapping);
  void apply_name(const records::CommRecord& comm);
  void apply_fork(const records::TaskRecord& task);
  void apply_exit(const records::TaskRecord& task);
  void describe(i32 pid, const Process& process, records::Encoder& output) const;
  records::SampleId id_of(i32 pid, i32 tid, u64 time = 0) const;

  records::Event tracking_;
  std::vector<Region> kernel_;
  std::map<ProcessAddress, KernelSymbol> kernel_symbols_;
  FlatMap<i32, Process> processes_;
  std::deque<Exit> exits_;
  u64 last_serial_ = 0;
};

}  // namespace hotline::session
