#include "unwind/go_frames.h"

#include <algorithm>
#include <array>

namespace hotline::unwind {
namespace {

// These run something on the thread's own stack for a goroutine that waits meanwhile, and leave its
// frame pointer in place. The others, such as mcall and gogo, leave the goroutine for good.
bool works_for_goroutine(std::string_view function) {
  constexpr std::array<std::string_view, 9> names{"runtime.systemstack",
                                                  "runtime.asmcgocall",
                                                  "runtime.cgocallback",
                                                  "runtime.morestack",
                                                  "runtime.nanotime1",
                                                  "runtime.walltime",
                                                  "time.now",
                                                  "runtime.vgetrandom1",
                                                  "racecall"};
  return std::ranges::count(names, function) != 0;
}

// Go saves the link register at the bottom of a frame, and the frame pointer just below it.
Rule rule_for_arm64_go(i32 size, bool is_return, const Abi& abi) {
  Rule rule = fixed_size_rule(abi, size);
  if (size == 0) return rule;
  rule.frame_record = -size - abi.word_size;
  rule.saved = {{*abi.link_register, -size}, {abi.frame_pointer, *rule.frame_record}};
  rule.may_lack_record = !is_return;
  return rule;
}

}  // namespace

std::optional<Rule> rule_for_go(const binary::GoTable::Frame& frame, bool is_return,
                                const Abi& abi) {
  if (abi.word_size != 8) return std::nullopt;
  if (frame.is_outermost) return Rule{.kind = Rule::Kind::outermost};
  if (frame.switches_stacks) {
    if (!works_for_goroutine(frame.function.linkage_name))
      return Rule{.kind = Rule::Kind::outermost};
    Rule rule = frame_pointer_rule(abi);
    rule.switches_stacks = true;
    rule.skips_caller = frame.size == 0;
    return rule;
  }
  const auto size = static_cast<i32>(frame.size);
  if (abi.link_register) return rule_for_arm64_go(size, is_return, abi);
  Rule rule = fixed_size_rule(abi, size);
  rule.may_lack_record &= !is_return;
  rule.skips_caller = size == 0;
  return rule;
}

}  // namespace hotline::unwind
