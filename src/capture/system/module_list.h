#pragma once

#include <string>
#include <vector>

#include "base/address.h"

namespace hotline::capture {

struct LoadedModule {
  std::string name;
  ProcessAddress start;
  u64 size = 0;

  std::string mapping_name() const { return "[" + name + "]"; }
};

// The running kernel's modules, by address. None if their addresses are hidden from this user.
std::vector<LoadedModule> list_loaded_modules();

}  // namespace hotline::capture
