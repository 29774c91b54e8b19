#include "unwind/frame_depth.h"

#include <vector>

#include "base/flat_map.h"
#include "isa/x86/step.h"

namespace hotline::unwind {
namespace {

using Depth = std::optional<i64>;

constexpr u64 largest_function_to_follow = u64{1} << 20;

Depth depth_after(const isa::x86::Step& step, Depth before) {
  using isa::x86::rsp;
  if (!before || step.transfer == isa::x86::Transfer::call) return before;
  if (step.stack_use == isa::x86::StackUse::push) return *before + 8;
  if (step.stack_use == isa::x86::StackUse::pop) return *before - 8;
  if (!step.changes(rsp)) return before;
  const bool is_constant = step.target == rsp && step.result && step.result->base == rsp &&
                           step.result->index == isa::x86::no_register;
  return is_constant ? Depth(*before - step.result->displacement) : std::nullopt;
}

}  // namespace

std::optional<u64> frame_depth_at(const binary::ElfFile& file, const binary::Symbol& function,
                                  ElfAddress address) {
  using isa::x86::Transfer;
  if (function.size > largest_function_to_follow) return std::nullopt;
  const Lookup<ByteBuffer> code = file.read_loaded(function.start, function.size);
  if (!code) return std::nullopt;

  FlatMap<u64, Depth> depths;
  Depth found;
  // The call has pushed one word.
  for (std::vector<std::pair<u64, Depth>> open{{0, 8}}; !open.empty();) {
    auto [offset, depth] = open.back();
    open.pop_back();
    if (offset >= code->size()) continue;
    const auto [known, is_new] = depths.try_emplace(offset, depth);
    if (!is_new && (known->second == depth || !known->second)) continue;
    if (!is_new) known->second = depth = std::nullopt;
    const auto step = isa::x86::decode_step(Bytes(*code).subspan(offset), function.start + offset);
    if (!step) continue;
    if (address - step->address < step->length) found = depth;
    depth = depth_after(*step, depth);
    if (step->destination && step->transfer != Transfer::call) {
      open.emplace_back(*step->destination - function.start, depth);
    }
    if (step->transfer != Transfer::jump && step->transfer != Transfer::leave) {
      open.emplace_back(offset + step->length, depth);
    }
  }
  return found > 0 ? std::optional<u64>(*found) : std::nullopt;
}

}  // namespace hotline::unwind
