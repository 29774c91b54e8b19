#pragma once

#include <optional>

#include "analysis/attribution/charger.h"
#include "analysis/calls/frame_names.h"
#include "analysis/waits/wait_frames.h"

namespace hotline::analysis {

// The user's choice of where samples count.
struct Attribution {
  bool as_sampled = false;  // Timer samples stay where they landed, as in perf.
  bool own_code = false;  // All time counts for the nearest code on its stack that the user wrote.

  bool operator==(const Attribution&) const = default;
};

// Turns the snapshots of one run into those that a view counts from. One thread at a time may call,
// and not the screen's.
class Attributor {
 public:
  // Timer samples are charged only in the code whose lines the view's `naming` reads. With
  // Reach::within_functions, each ELF function keeps the samples that perf gives it.
  profile::SharedSnapshot attribute(const profile::SharedSnapshot& sampled, bool as_sampled,
                                    Naming naming, Reach reach = Reach::across_calls,
                                    WaitPlacement waits = WaitPlacement::as_sampled);

 private:
  struct Question {
    profile::SharedSnapshot sampled;
    u64 names_version = 0;
    bool as_sampled = false;
    Naming naming;
    Reach reach{};
    WaitPlacement waits{};

    bool operator==(const Question&) const = default;
  };

  Charger charger_;
  std::optional<FrameNames> own_names_;
  Question last_question_;
  profile::SharedSnapshot last_answer_;
};

}  // namespace hotline::analysis
