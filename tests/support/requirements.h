#pragma once

// What a test may need of the machine. Each function returns why it is missing, or nothing.

#include <optional>
#include <string>

#include <gtest/gtest.h>

namespace hotline::test {

using Lack = std::optional<std::string>;

Lack sampling();
Lack unprivileged_sampling();
Lack kernel_sampling();
Lack root();
// Of mounts, pids and networks.
Lack namespaces();
Lack two_cpus();
Lack program(const std::string& name);
Lack file(const std::string& path);
Lack shared_recordings();
// Sanitizers reserve terabytes of address space, and slow everything down, so that a short target
// may end before it is read.
Lack no_sanitizer();
// That one is slower still, and has a thread that never rests.
Lack no_thread_sanitizer();

}  // namespace hotline::test

// Skips the test, with the reason: NEEDS(sampling());
#define NEEDS(requirement)                                                 \
  do {                                                                     \
    if (const ::hotline::test::Lack lack = ::hotline::test::requirement) { \
      GTEST_SKIP() << "skipped because " << *lack;                         \
    }                                                                      \
  } while (false)
