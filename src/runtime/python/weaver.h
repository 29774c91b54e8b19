#pragma once

#include "runtime/python/native_calls.h"

namespace hotline::runtime::python {

// Puts a look's frames into a sample's stack. Each run of them that native code called has its
// entry, an address on the native stack, and so its place among the native frames.
void weave_look(const Match& match, const NativeSample& sample, InterpreterCode& interpreter,
                const binary::ModuleTable& modules, std::vector<profile::SampledFrame>& stack);

}  // namespace hotline::runtime::python
