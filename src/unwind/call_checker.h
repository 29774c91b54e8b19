#pragma once

#include "unwind/rule_book.h"

namespace hotline::unwind {

// What the machine code says of the claim that one frame called another.
enum class CallEvidence : u8 {
  impossible,  // No call ends at the return address, or that call cannot lead to the callee.
  possible,    // The call is indirect, or the code cannot be read.
  proven,      // The call goes to the callee, or to a function that jumps to it.
};

// Checks stacks against x86-64 code. For one thread.
class CallChecker {
 public:
  explicit CallChecker(const binary::ModuleTable& modules) : modules_(modules) {}

  // `caller` is a return address, and `callee` any place in the function that is to return there.
  CallEvidence check(const CodePoint& caller, const CodePoint& callee);

 private:
  // `callee` is null if its bounds are not known.
  CallEvidence examine(const CodePoint& caller, const binary::Symbol* callee);
  CallEvidence follow_jumps(const binary::Module& module, ElfAddress target,
                            const binary::Symbol* callee);

  const binary::ModuleTable& modules_;
  // By the caller, and the start of the callee.
  FlatMap<std::pair<CodePoint, std::pair<binary::ModuleId, u64>>, CallEvidence> known_;
};

}  // namespace hotline::unwind
