#pragma once

#include "base/integers.h"
#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::test {

// hotline, with little memory and CPU time. Passing either cap kills it, or makes it say so.
inline Outcome run_capped(const Arguments& arguments, u64 megabytes = 600) {
  // Sanitizers need terabytes of address space, and many times the time.
  const Arguments caps = no_sanitizer()
                             ? Arguments{"--cpu=200"}
                             : Arguments{"--cpu=20", "--data=" + std::to_string(megabytes << 20)};
  return run(Arguments{"prlimit"} + caps + Arguments{hotline_program()} + arguments);
}

}  // namespace hotline::test
