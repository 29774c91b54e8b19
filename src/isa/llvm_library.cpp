#include "isa/llvm_library.h"

#include <array>

#include <fmt/format.h>

namespace hotline::isa {
namespace {

// There are two releases a year. A name that is not there costs a few microseconds.
constexpr int last_release_sought = 50;

// cmake/portable.cmake exports the functions that hotline uses from the program itself.
std::optional<LlvmLibrary> built_in_llvm() {
  const SharedLibrary program = SharedLibrary::this_program();
  const auto version = program.find<void (*)(unsigned*, unsigned*, unsigned*)>("LLVMGetVersion");
  if (version == nullptr) return std::nullopt;
  unsigned release = 0;
  version(&release, nullptr, nullptr);
  return LlvmLibrary{program, static_cast<int>(release), "built in"};
}

// LLVM's own name for it from 18 on, Debian's before that, and everyone else's.
std::array<std::string, 3> file_names_of(int release) {
  return {fmt::format("libLLVM.so.{}.1", release), fmt::format("libLLVM-{}.so.1", release),
          fmt::format("libLLVM-{}.so", release)};
}

}  // namespace

Lookup<LlvmLibrary> LlvmLibrary::load() {
  if (const std::optional<LlvmLibrary> own = built_in_llvm()) return *own;
  for (int release = last_release_sought; release >= oldest_release; --release) {
    for (const std::string& name : file_names_of(release)) {
      if (const Lookup<SharedLibrary> library = SharedLibrary::load(name)) {
        return LlvmLibrary{*library, release, name};
      }
    }
  }
  return Miss{fmt::format("there is no library of LLVM {} or later", oldest_release)};
}

}  // namespace hotline::isa
