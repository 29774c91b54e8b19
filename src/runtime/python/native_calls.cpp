#include "runtime/python/native_calls.h"

#include <algorithm>

namespace hotline::runtime::python {
namespace {

using unwind::StackCopy;
using unwind::UnwoundFrame;

// An instruction and its caches take no more.
constexpr u64 longest_instruction = 32;
// Other instructions of the function are mostly within this distance.
constexpr u64 nearby = 512;
// A return address may be signed in its upper bits.
constexpr u64 address_bits = (u64{1} << 48) - 1;

// `frames` start with the callee.
Likeness compare_paths(const StackCopy& seen, std::span<const UnwoundFrame> frames) {
  Likeness likeness = Likeness::unknown;
  u64 low = frames.front().stack_pointer;
  for (size_t index = 1; index < frames.size(); ++index) {
    const u64 high = frames[index].stack_pointer;
    // A frame that a tail call removed is on no stack.
    if (index + 1 < frames.size() && frames[index + 1].stack_pointer == high) continue;
    const u64 callee = std::exchange(low, high);
    if (callee >= high || high <= seen.start || !frames[index].is_return) continue;
    bool is_there = false;
    for (u64 slot = std::max(callee, seen.start); slot < high; slot += sizeof(u64)) {
      is_there |=
          (seen.read(slot, sizeof(u64)).value_or(0) & address_bits) == frames[index].address.value;
    }
    // On arm64 it may be at the far end of a large frame.
    if (!is_there && callee < seen.start && host_architecture() == Architecture::arm64) continue;
    if (!is_there) return Likeness::other_call;
    likeness = Likeness::same_path;
  }
  return likeness;
}

}  // namespace

// Which of Python's own modules are separate files differs from build to build. Generated code is
// its trampolines for perf, or its JIT's.
bool InterpreterCode::has(binary::ModuleId module) {
  const auto [entry, is_new] = verdicts_.try_emplace(module);
  if (is_new) {
    entry->second = modules_[module].kind() == binary::ModuleKind::jit ||
                    modules_[module].path().find("/lib-dynload/") != std::string::npos;
  }
  return entry->second;
}

Likeness compare_calls(const Look& look, const NativeSample& sample, InterpreterCode& interpreter) {
  if (sample.frames.empty() || look.stack.native.empty()) return Likeness::unknown;
  const u64 entry = look.stack.innermost_entry();
  const StackCopy seen{entry - look.stack.native.size(), look.stack.native};
  const StackCopy sampled{sample.frames.front().stack_pointer, sample.fields.user_stack};
  const std::span inside(sample.frames.begin(),
                         std::ranges::find_if(sample.frames, [&](const auto& frame) {
                           return frame.stack_pointer == 0 || frame.stack_pointer >= entry;
                         }));
  if (inside.empty()) return Likeness::other_call;
  size_t callee = inside.size() - 1;
  while (callee > 0 && interpreter.has(inside[callee].location.module)) --callee;
  const bool reaches_entry = inside.size() < sample.frames.size();
  if (reaches_entry && callee + 1 == inside.size() && callee > 0) return Likeness::other_call;

  Likeness likeness = compare_paths(seen, inside.subspan(callee));
  if (likeness == Likeness::other_call) return likeness;
  const u64 instruction = look.stack.frames.back().instruction;
  for (u64 slot = std::max(seen.start, inside[callee].stack_pointer); slot < entry;
       slot += sizeof(u64)) {
    const std::optional<u64> ours = seen.read(slot, sizeof(u64));
    const std::optional<u64> theirs = sampled.read(slot, sizeof(u64));
    const auto is_bytecode = [&](u64 value) { return value - (instruction - nearby) < 2 * nearby; };
    if (!ours || !theirs || !(is_bytecode(*ours) || is_bytecode(*theirs))) continue;
    if (ours != theirs) return Likeness::other_call;
    if (*ours - instruction <= longest_instruction && likeness == Likeness::same_path) {
      likeness = Likeness::same_call;
    }
  }
  return likeness;
}

}  // namespace hotline::runtime::python
