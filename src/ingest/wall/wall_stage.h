#pragma once

#include <optional>

#include "base/flat_map.h"
#include "ingest/output_stage.h"
#include "ingest/wall/time_account.h"
#include "process/machine.h"
#include "records/decoder.h"

namespace hotline::ingest {

// Makes the samples of a wall-clock run, each with its state and weighing so many nanoseconds.
//
// Live, it takes timer samples, sightings (capture/waits/wait_watcher.h) and switch records, and
// holds a wait back until it has a length. A recording has only the result, whose labels it
// restores.
class WallStage {
 public:
  // All the arguments must outlive it.
  WallStage(const records::RunDescription& run, const records::Decoder& decoder,
            process::Machine& machine, const binary::ModuleTable& modules, const OutputStage& next);

  void take(profile::Sample& sample, records::SampleRecord& fields);
  // For any other record, before it is applied.
  void follow(const records::SideBand& record);
  void finish();

 private:
  struct Accounted {
    TimeAccount account;
    u64 ended = 0;
  };

  void restore(profile::Sample& sample);
  void take_sighting(const profile::Sample& sample);
  void follow_switch(records::Record record);
  void open_account(records::ThreadId thread, u64 start, std::optional<records::ThreadState> state);
  TimeAccount* account_of(i32 tid);
  void advance_to(u64 time);
  void bill(records::ThreadId thread, const Whereabouts& where, u64 nanoseconds);

  const records::RunDescription& run_;
  const records::Decoder& decoder_;
  process::Machine& machine_;
  const binary::ModuleTable& modules_;
  const OutputStage& next_;
  FlatMap<i32, Accounted> accounts_;
  FlatMap<i32, u64> births_;  // Of threads that have yet to run.
  u64 now_ = 0;
  u64 last_settling_ = 0;
  ByteBuffer record_;
};

}  // namespace hotline::ingest
