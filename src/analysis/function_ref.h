#pragma once

#include "binary/module.h"

namespace hotline::analysis {

// A function, in the same way in every snapshot of a run.
struct FunctionRef {
  binary::ModuleId module{};
  const binary::Symbol* symbol = nullptr;

  bool operator==(const FunctionRef&) const = default;
};

}  // namespace hotline::analysis
