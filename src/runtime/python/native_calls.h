#pragma once

// Tells whether a look and a sample saw a thread in the same call out of the interpreter.
//
// Both have a copy of the native stack just inside the interpreter's entry. The return addresses
// there must agree, as far as the first function that is not the interpreter's. But numpy.sin and
// numpy.cos are reached by the same path. What tells them apart is the interpreter's pointer to its
// next instruction, which it or a callee keeps on the stack for as long as the call lasts.

#include "base/flat_map.h"
#include "runtime/python/looks.h"
#include "runtime/runtime.h"

namespace hotline::runtime::python {

// Knows the interpreter's native code from all other.
class InterpreterCode {
 public:
  InterpreterCode(const binary::ModuleTable& modules, binary::ModuleId interpreter)
      : modules_(modules), verdicts_{{interpreter, true}} {}

  bool has(binary::ModuleId module);

 private:
  const binary::ModuleTable& modules_;
  FlatMap<binary::ModuleId, bool> verdicts_;
};

Likeness compare_calls(const Look& look, const NativeSample& sample, InterpreterCode& interpreter);

}  // namespace hotline::runtime::python
