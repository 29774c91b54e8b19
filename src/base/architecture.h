#pragma once

#include <string_view>

namespace hotline {

enum class Architecture { unknown, x86_64, x86_32, arm64, arm32, riscv64 };

// From the machine name that uname(2) gives and recordings store.
Architecture architecture_named(std::string_view machine);
std::string_view name_of(Architecture architecture);
Architecture host_architecture();

}  // namespace hotline
