#pragma once

#include "base/integers.h"

namespace hotline::capture {

// Tells a signal to hotline's whole process group from one to hotline alone.
//
// Ctrl-C, `timeout` and `kill %1` signal the group, so a launched command has been told already,
// and many programs take a second signal as an order to give up their work. `kill PID` tells the
// command nothing. The two look the same to their receiver. So a child sleeps in the group with
// every signal blocked, and what is pending there was sent to all.
class SignalWitness {
 public:
  SignalWitness();
  SignalWitness(const SignalWitness&) = delete;
  SignalWitness& operator=(const SignalWitness&) = delete;
  ~SignalWitness();

  bool has_seen(int signal) const;

 private:
  i32 pid_;
};

}  // namespace hotline::capture
