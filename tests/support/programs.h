#pragma once

#include <string>

#include "support/subprocess.h"

namespace hotline::test {

struct BuildOptions {
  std::string compiler;          // By default gcc-12, g++-12 or rustc, as the source's name says.
  Arguments flags{"-O2", "-g"};  // They follow the source, so they may name libraries.
};

// Compilers and build scripts are the user's, and need the user's PATH and home.
RunOptions as_the_user();

// Compiles a source file in tests/programs/, once for all tests that ask for the same, and returns
// the path of the result. It is named after the source, and must not be changed: copy it first.
std::string build_program(const std::string& source, const BuildOptions& options = {});

// The path of perf 6.12. The first call on a machine builds it, so only Slow suites may call.
std::string newer_perf();

}  // namespace hotline::test
