#include "base/architecture.h"

#include <array>

#include <sys/utsname.h>

namespace hotline {
namespace {

struct MachineName {
  std::string_view prefix;
  Architecture architecture;
};

// An architecture's first entry is its usual name.
constexpr auto machine_names = std::to_array<MachineName>({
    {"x86_64", Architecture::x86_64},
    {"i686", Architecture::x86_32},
    {"i586", Architecture::x86_32},
    {"i486", Architecture::x86_32},
    {"i386", Architecture::x86_32},
    {"aarch64", Architecture::arm64},
    {"arm64", Architecture::arm64},
    {"arm", Architecture::arm32},
    {"riscv64", Architecture::riscv64},
});

}  // namespace

Architecture architecture_named(std::string_view machine) {
  for (const MachineName& known : machine_names) {
    if (machine.starts_with(known.prefix)) return known.architecture;
  }
  return Architecture::unknown;
}

std::string_view name_of(Architecture architecture) {
  for (const MachineName& known : machine_names) {
    if (known.architecture == architecture) return known.prefix;
  }
  return "unknown";
}

Architecture host_architecture() {
  utsname system{};
  uname(&system);
  return architecture_named(system.machine);
}

}  // namespace hotline
