#pragma once

// A function that ends in a jump has left the stack by the time that its callee is sampled. But the
// call that entered it is still there, and its code says which jumps can have led on from it:
//
//   main: call a      a: jmp spin      the stack has main and spin, and `a` is restored between

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "binary/go/go_table.h"
#include "unwind/calls.h"

namespace hotline::unwind {

// The functions of one x86-64 file, by its unwind tables. Symbols would take far longer to read,
// and a stripped file has none. For one thread at a time.
class TailCalls {
 public:
  // Whether the function has no frame at that instruction, as it must if it is to jump to another.
  using IsFrameless = std::function<bool(ElfAddress)>;

  // `go` may be null. The arguments must outlive it.
  TailCalls(const binary::ElfFile& file, const binary::GoTable* go, IsFrameless is_frameless);

  std::optional<binary::Symbol> function_at(ElfAddress address) const;

  // The ends of the jumps that lead from the function at `called` to that at `reached`, outermost
  // first. `reached` is empty for another file's. There are none unless only one way can lead
  // there.
  std::vector<ElfAddress> jumps_between(ElfAddress called, std::optional<ElfAddress> reached);

  // An address that is in `caller` as a return address: after its one call of `callee`, if it has.
  ElfAddress return_into(ElfAddress caller, ElfAddress callee) const;

 private:
  const std::vector<Transfer>& tail_calls_of(ElfAddress function);
  bool may_lead_to(const Transfer& jump, std::optional<ElfAddress> reached,
                   std::vector<ElfAddress>& seen);

  const binary::ElfFile& file_;
  const binary::GoTable* go_;
  IsFrameless is_frameless_;
  std::vector<std::pair<ElfAddress, u64>> bounds_;  // Starts and sizes, sorted.
  std::map<ElfAddress, std::vector<Transfer>> tail_calls_;
};

}  // namespace hotline::unwind
