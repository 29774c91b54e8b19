#pragma once

#include <string>

#include "support/subprocess.h"

namespace hotline::test {

struct BuildOptions {
  std::string compiler;          // By default gcc, g++ or rustc, as the source's name says.
  Arguments flags{"-O2", "-g"};  // They follow the source, so they may name libraries.
};

// Compilers and build scripts are the user's, and need the user's PATH and home.
RunOptions as_the_user();

// Compiles a source file in tests/programs/, once for all tests that ask for the same, and returns
// the path of the result. It is named after the source, and must not be changed: copy it first.
std::string build_program(const std::string& source, const BuildOptions& options = {});

// What to put before a command to run it with only the system calls and attributes of Linux 4.18.
Arguments as_on_linux_4_18(const std::string& refusal = "ENOSYS");

// Runs one of scripts/ that builds or fetches something, and returns the path that it prints.
std::string path_from_script(const std::string& script, const Arguments& arguments = {});

// The path of perf 6.12. The first call on a machine builds it, so only Slow suites may call.
std::string newer_perf();

}  // namespace hotline::test
