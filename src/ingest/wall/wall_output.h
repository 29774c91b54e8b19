#pragma once

#include "ingest/output_stage.h"
#include "ingest/wall/whereabouts.h"
#include "process/machine.h"
#include "records/wall_events.h"

namespace hotline::ingest {

// Hands on the samples of `wall-clock` and `waited-for`. The time of each is the end of the stretch
// that it stands for, so they are not quite in order.
class WallOutput {
 public:
  // All but `events` must outlive it.
  WallOutput(const records::RunDescription& run, const records::WallEvents& events,
             process::Machine& machine, const binary::ModuleTable& modules, const OutputStage& next)
      : run_(run), events_(events), machine_(machine), modules_(modules), next_(next) {}

  // One that a recording has stored.
  void restore(profile::Sample& sample, records::SampleRecord& fields) const;
  // A sample of a running thread, for so much of its time.
  void pass_running(const profile::Sample& sample, u64 nanoseconds) const;
  // The state of `where` takes the place of that of `note`.
  void make(records::ThreadId thread, const Whereabouts& where, records::StateNote note,
            u64 nanoseconds, u64 end);

 private:
  void label(profile::Sample& sample, const records::StateNote& note) const;

  const records::RunDescription& run_;
  records::WallEvents events_;
  process::Machine& machine_;
  const binary::ModuleTable& modules_;
  const OutputStage& next_;
  ByteBuffer record_;
};

}  // namespace hotline::ingest
