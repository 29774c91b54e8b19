#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/flat_map.h"
#include "records/side_band.h"

namespace hotline::profile {

// One process, from its fork to its exit, under the name of the last program that it ran.
struct ProcessLife {
  u32 id = 0;      // Pids are reused, and these are not. They start at one.
  u32 parent = 0;  // Zero if it is not known.
  i32 pid = 0;
  std::string name;
  std::shared_ptr<const std::string> arguments;  // As in process::ThreadLabel.
  u64 start = 0;                                 // Zero if it was there before the run,
  u64 end = 0;                                   // or outlived it.
};

class ProcessTable {
 public:
  void on_record(const records::SideBand& record);
  // Of the latest process with that pid, which is added if it is new.
  u32 id_of(i32 pid) { return life_of(pid).id; }
  void forget_ended_before(u64 time);

  // In the order of their ids.
  const std::vector<ProcessLife>& lives() const { return lives_; }

 private:
  ProcessLife& life_of(i32 pid);
  ProcessLife& add(i32 pid);

  std::vector<ProcessLife> lives_;
  FlatMap<i32, u32> ids_;
  u32 last_id_ = 0;
};

// Null if it has been forgotten.
const ProcessLife* find_process(std::span<const ProcessLife> lives, u32 id);

}  // namespace hotline::profile
