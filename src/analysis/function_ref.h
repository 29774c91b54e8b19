#pragma once

#include "binary/module.h"

namespace hotline::analysis {

// A function, in the same way in every snapshot of a run.
struct FunctionRef {
  binary::ModuleId module{};
  const binary::Symbol* symbol = nullptr;
  // Where it is not null, it is this function in all its copies, and `symbol` holds one of them.
  const binary::SourceFunction* written = nullptr;

  bool operator==(const FunctionRef&) const = default;
};

}  // namespace hotline::analysis
