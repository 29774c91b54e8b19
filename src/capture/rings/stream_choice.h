#pragma once

#include "capture/rings/copy_ring_reader.h"
#include "capture/system/switch_rate.h"

namespace hotline::capture {

// Switches the streams of a run (see opening/stack_streams.h), and has the samples marked that are
// taken while the shallow one is off. For the reader's thread.
class StreamChoice {
 public:
  // The arguments must outlive it.
  StreamChoice(RingSet& rings, CopyRingReader& copies) : rings_(rings), copies_(copies) {}

  // Call it after each pass.
  void revise(records::StackDepth depth);

 private:
  RingSet& rings_;
  CopyRingReader& copies_;
  SwitchRate switch_rate_;
  bool switches_often_ = false;
  records::StackDepth chosen_ = records::StackDepth::mixed;
  bool is_settled_ = true;
  bool is_shallow_off_ = false;
};

}  // namespace hotline::capture
