#pragma once

#include <optional>

#include "ingest/wall/lock_holders.h"
#include "ingest/wall/wait_causes.h"
#include "ingest/wall/wall_output.h"
#include "records/decoder.h"

namespace hotline::ingest {

// Makes the samples of a wall-clock run, each with its state and weighing so many nanoseconds.
//
// It takes the evidence that records::WallEvents lists, and switch records, and holds a wait back
// until it has a length. A recording of hotline's has only the result.
class WallStage {
 public:
  // All the arguments but `events` must outlive it.
  WallStage(const records::RunDescription& run, const records::WallEvents& events,
            const records::Decoder& decoder, process::Machine& machine,
            const binary::ModuleTable& modules, const OutputStage& next);

  // False if the sample also counts for an event of its own, and has yet to be passed on.
  bool take(profile::Sample& sample, records::SampleRecord& fields);
  // For any other record, before it is applied.
  void follow(const records::SideBand& record);
  void finish();

 private:
  struct Accounted {
    records::ThreadId thread;
    TimeAccount account;
    Sighting last_sample;  // Its interval is the sample's period.
    u64 ended = 0;
  };

  void take_running(const profile::Sample& sample);
  void take_sighting(const profile::Sample& sample);
  void take_holder(const profile::Sample& sample, records::StateNote note);
  Whereabouts doings_of_holder(const Accounted& holder, const profile::Sample& look,
                               u64 held_since) const;
  void take_departure(const profile::Sample& sample);
  void take_waking(const profile::Sample& sample);
  void follow_switch(records::Record record);
  void open_account(records::ThreadId thread, u64 start, std::optional<records::ThreadState> state);
  Accounted* accounted(i32 tid);
  Accounted* accounted_as_running(const records::SampleId& thread);
  void advance_to(u64 time);

  const records::RunDescription& run_;
  records::WallEvents events_;
  const records::Decoder& decoder_;
  WallOutput output_;
  WaitCauses causes_;
  LockHolders holders_;
  FlatMap<i32, Accounted> accounts_;
  FlatMap<i32, u64> births_;  // Of threads that have yet to run.
  u64 now_ = 0;
  u64 last_settling_ = 0;
};

}  // namespace hotline::ingest
