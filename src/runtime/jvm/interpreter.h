#pragma once

// The interpreter is generated code too. Each of its frames is found by the frame pointer:
//
//   rbp + 8    the return address
//   rbp        the caller's rbp
//   rbp - 8    the caller's stack pointer
//   rbp - 24   the Method
//   rbp - 64   the bytecode that it has come to, as of its latest call; r13 has the present one
//   rbp - 72   the last fixed word

#include "base/flat_map.h"
#include "runtime/jvm/layout.h"
#include "runtime/jvm/ways_out.h"

namespace hotline::runtime::jvm {

namespace interpreted_frame {
constexpr i64 sender = -8;
constexpr i64 method = -24;
constexpr i64 bytecode = -64;
constexpr i64 fixed_size = 72;
}  // namespace interpreted_frame

// A copy of the interpreter's code. For one thread at a time.
class Interpreter {
 public:
  // What an instruction does about the frame.
  struct Phase {
    // In a method's entry, rbx has the Method until the frame has it.
    bool is_entry = false;
    // Set if the frame has not been made yet, or may have been left. Outside an entry, it counts
    // only if it leads to a compiled caller, since otherwise rbp is right as it is.
    std::optional<WayOut> way_out;
  };

  // Nothing until the JVM has finished it.
  static std::optional<Interpreter> read(const RemoteMemory& memory, const Layout& layout);

  bool holds(u64 address) const { return code_.holds(address); }
  Phase phase_at(u64 address, bool is_return);

 private:
  std::optional<WayOut> way_out_of_entry(u64 address, std::pair<u64, u64> entry) const;
  std::optional<WayOut> way_out_of_exit(u64 address) const;
  bool handles_exceptions(u64 address) const {
    return address >= exception_handling_.first && address < exception_handling_.second;
  }

  Code code_;
  std::vector<std::pair<u64, u64>> entries_;  // The ranges of code by which methods are entered.
  std::pair<u64, u64> exception_handling_;
  FlatMap<u64, Phase> phases_;
};

}  // namespace hotline::runtime::jvm
