#pragma once

#include "push/pusher.h"
#include "session/pipeline.h"

namespace hotline::commands {

// `record --push`: a run's sink, and the queue behind it.
class PushedRun {
 public:
  // `server` must outlive it.
  PushedRun(push::Server& server, const push::PushOptions& options,
            const session::Pipeline& pipeline, bool quiet);

  profile::SampleSink* sink() { return &pusher_; }

  // Sends what is left, and says how it went. False if there were profiles, and none arrived.
  bool finish();

 private:
  push::Server& server_;
  bool quiet_;
  push::Outbox outbox_;
  push::Pusher pusher_;
};

}  // namespace hotline::commands
