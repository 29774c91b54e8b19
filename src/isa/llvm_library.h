#pragma once

#include <string>

#include "base/lookup.h"
#include "base/shared_library.h"

namespace hotline::isa {

// The LLVM that disassembles: the one inside the portable build, or else the newest installed.
struct LlvmLibrary {
  static constexpr int oldest_release = 14;
  static constexpr const char* remedy =
      "install LLVM's library, 14 or later (Debian: libllvm19; Fedora: llvm-libs), or use the "
      "portable build";

  // Loads it, which takes 25 ms and 47 MB.
  static Lookup<LlvmLibrary> load();

  SharedLibrary functions;
  int release = 0;
  std::string origin;  // Its file's name, or "built in".
};

}  // namespace hotline::isa
