#include "capture/registers.h"

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/architecture.h"
#include "base/error.h"
#include "base/string_tools.h"

namespace hotline::capture {
namespace {

// By number. A dash stands for one that the kernel refuses to sample.
std::vector<std::string_view> host_register_names() {
  switch (host_architecture()) {
    case Architecture::x86_64:
      return split("ax bx cx dx si di bp sp ip flags cs ss - - - - r8 r9 r10 r11 r12 r13 r14 r15",
                   ' ');
    case Architecture::arm64:
      return split(
          "x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 x19 x20 x21 x22 x23 "
          "x24 x25 x26 x27 x28 x29 lr sp pc",
          ' ');
    default:
      throw Error("registers can only be sampled on x86-64 and arm64",
                  "for call graphs, use --call-graph fp");
  }
}

}  // namespace

u64 general_registers() {
  const std::vector<std::string_view> names = host_register_names();
  u64 mask = 0;
  for (size_t number = 0; number < names.size(); ++number) {
    if (names[number] != "-") mask |= u64{1} << number;
  }
  return mask;
}

u64 registers_named(std::string_view list) {
  std::vector<std::string_view> names = host_register_names();
  u64 mask = 0;
  for (const std::string_view wanted : split(list, ',')) {
    const auto known = std::ranges::find_if(names, [&](std::string_view name) {
      return std::ranges::equal(name, wanted, [](u8 left, u8 right) {
        return std::tolower(left) == std::tolower(right);
      });
    });
    if (known == names.end() || wanted == "-") {
      std::erase(names, "-");
      throw Error(fmt::format("unknown register '{}'", wanted),
                  fmt::format("the registers are {}", fmt::join(names, " ")));
    }
    mask |= u64{1} << (known - names.begin());
  }
  return mask;
}

}  // namespace hotline::capture
