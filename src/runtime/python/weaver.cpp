#include "runtime/python/weaver.h"

#include <algorithm>

#include "binary/types/library_code.h"

namespace hotline::runtime::python {
namespace {

using profile::SampledFrame;
using Frames = std::span<SampledFrame>;

// How many of the frames from `first` on are inside the interpreter's frame that holds `entry`,
// that one included. Without a stack copy, only those above the interpreter are known to be.
size_t count_inside(u64 entry, Frames stack, size_t first, const NativeSample& sample,
                    InterpreterCode& interpreter) {
  const size_t first_unwound = stack.size() - sample.frames.size();
  const auto is_inside = [&](size_t index) {
    if (index == 0) return true;
    if (sample.frames.empty()) return first == 0 && !interpreter.has(stack[index - 1].frame.module);
    if (index < first_unwound) return true;
    const u64 stack_pointer = sample.frames[index - first_unwound].stack_pointer;
    return stack_pointer != 0 && stack_pointer < entry;
  };
  size_t end = first;
  while (end < stack.size() && is_inside(end)) ++end;
  return end - first;
}

// The interpreter's code on the way to other code stays machinery, and so does that on the way back
// into Python.
void reveal_callees(Frames callees, bool are_innermost, InterpreterCode& interpreter) {
  const auto is_machinery = [&](const SampledFrame& one) {
    return interpreter.has(one.frame.module) || one.frame.module == binary::ModuleTable::unknown;
  };
  while (!callees.empty() && is_machinery(callees.back()))
    callees = callees.first(callees.size() - 1);
  while (!callees.empty() && !are_innermost && is_machinery(callees.front()))
    callees = callees.subspan(1);
  for (SampledFrame& one : callees) one.frame.is_machinery = false;
}

// What starts a program or a thread says nothing, but the code of one that embeds Python does.
void reveal_embedder(Frames root, InterpreterCode& interpreter,
                     const binary::ModuleTable& modules) {
  for (SampledFrame& one : root.first(root.size() - !root.empty())) {
    one.frame.is_machinery =
        interpreter.has(one.frame.module) || binary::is_runtime_library(modules[one.frame.module]);
  }
}

}  // namespace

void weave_look(const Match& match, const NativeSample& sample, InterpreterCode& interpreter,
                const binary::ModuleTable& modules, std::vector<SampledFrame>& stack) {
  const std::vector<PythonFrame>& frames = match.look->stack.frames;
  const binary::RuntimeModule& python = modules.runtime(binary::Language::python);
  for (SampledFrame& one : stack) one.frame.is_machinery = true;
  std::vector<SampledFrame> woven;
  woven.reserve(stack.size() + frames.size());
  size_t next = 0;
  bool has_last_entry = true;  // The sample is inside the interpreter where the look was.
  for (size_t end = frames.size(); end > 0;) {
    size_t start = end - 1;
    while (start > 0 && frames[start].entry == 0) --start;
    const Frames callees = Frames(stack).subspan(
        next, count_inside(frames[start].entry, stack, next, sample, interpreter));
    next += callees.size();
    if (match.steady_frames >= end && has_last_entry) {
      reveal_callees(callees, end == frames.size(), interpreter);
    }
    has_last_entry = !callees.empty() && interpreter.has(callees.back().frame.module);
    woven.insert(woven.end(), callees.begin(), callees.end());
    for (; end > start; --end) {
      woven.push_back(frame_at(python.line_in(frames[end - 1].function, frames[end - 1].line)));
    }
  }
  const Frames root = Frames(stack).subspan(next);
  if (!sample.frames.empty() && has_last_entry) reveal_embedder(root, interpreter, modules);
  woven.insert(woven.end(), root.begin(), root.end());
  stack = std::move(woven);
}

}  // namespace hotline::runtime::python
