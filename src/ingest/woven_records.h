#pragma once

// How a recording holds woven stacks (see runtime/runtime.h), where perf does not look. A sample
// has its whole woven stack after its last field, and each function is described once, in a COMM
// record before its first use. docs/formats.md has the layouts.

#include <span>
#include <vector>

#include "base/flat_map.h"
#include "process/machine.h"
#include "profile/sample.h"

namespace hotline::ingest {

class WovenWriter {
 public:
  // The arguments must outlive it.
  WovenWriter(std::span<const records::Event> events, const binary::ModuleTable& modules)
      : events_(events), modules_(modules) {}

  // The records to store for a sample that is otherwise stored as `record`. They are valid until
  // the next call.
  Bytes records_for(const profile::Sample& sample, Bytes record);

  // The records that follow may be read without those before, so they describe functions again.
  void start_afresh() { described_.clear(); }

 private:
  void describe_new_functions(const profile::Sample& sample, u64 time);

  std::span<const records::Event> events_;
  const binary::ModuleTable& modules_;
  FlatMap<std::pair<binary::ModuleId, u64>, u64> numbers_;  // By where the function starts.
  FlatSet<u64> described_;
  ByteBuffer bytes_;
};

// Either member may throw Malformed.
class WovenReader {
 public:
  WovenReader(process::Machine& machine, const binary::ModuleTable& modules)
      : machine_(machine), modules_(modules) {}

  void add_function(Bytes description);
  // Replaces `stack`, and returns the cause of its truncation, or zero.
  u8 read(const records::SampleRecord& sample, const process::Thread& thread,
          std::vector<profile::SampledFrame>& stack);

 private:
  binary::Location line_at(u64 stored) const;

  process::Machine& machine_;
  const binary::ModuleTable& modules_;
  FlatMap<u64, binary::Location> functions_;  // By their numbers in the recording.
};

}  // namespace hotline::ingest
