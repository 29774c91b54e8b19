#pragma once

#include <optional>

#include "binary/module.h"

namespace hotline::profile {

// Code that ran straight from one taken branch's target to the next taken branch, and the cycles
// that the CPU's branch records gave for it.
struct BranchBlock {
  binary::ModuleId module{};
  // Not known for a sample's oldest branch, nor where only some kinds of branch were recorded.
  std::optional<FileOffset> start;
  FileOffset branch;  // The block's last instruction.

  double runs = 0;  // A whole number, until it fades.
  double cycles = 0;
  u32 least_cycles = 0;
  u32 most_cycles = 0;
};

}  // namespace hotline::profile
