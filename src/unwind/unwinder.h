#pragma once

#include <optional>
#include <vector>

#include "base/flat_map.h"
#include "process/address_space.h"
#include "unwind/frame_cursor.h"
#include "unwind/rule_book.h"

namespace hotline::unwind {

// No stack is followed further than this.
constexpr size_t max_frames = 4096;

struct UnwoundFrame {
  ProcessAddress address;
  binary::Location location;
  bool is_return = false;
  bool is_signal = false;
  bool is_jit = false;
};

// Why a stack ends where it does.
enum class Ending : u8 {
  root,
  end_of_copy,
  no_unwind_information,  // For the last frame.
  implausible,            // The next frame would not be in code, or not further out.
  skewed,                 // The registers are of another moment than the stack.
  too_deep,
  unsupported_architecture,
};

// What the kernel took from a thread.
struct SampledState {
  records::Registers registers;
  Bytes stack;
  // The return addresses that it found by following frame pointers, if it did.
  PackedArray<u64> kernel_chain;
};

// Turns registers and stack bytes into frames. It belongs to one thread, and allocates only for
// code that it meets for the first time.
class Unwinder {
 public:
  Unwinder(RuleBook& rules, Architecture machine) : rules_(rules), machine_(machine) {}

  // Appends the user frames, innermost first. All but the first are in executable mappings.
  Ending unwind(const SampledState& state, const process::AddressSpace& memory,
                std::vector<UnwoundFrame>& frames);

  // Whether nothing calls the code there. Nothing if that is not known.
  std::optional<bool> is_outermost(const CodePoint& point);

  // On arm64, a function that has not saved its return address is on no chain of frame pointers,
  // and a walk of those misses its caller. Gives that address, if the code at `point` is such.
  std::optional<ProcessAddress> unsaved_return_address(const CodePoint& point,
                                                       const records::Registers& registers,
                                                       const process::AddressSpace& memory);

 private:
  Ending walk(FrameCursor& cursor, const process::AddressSpace& memory,
              std::vector<UnwoundFrame>& frames);
  const Rule& rule_for(const UnwoundFrame& frame, const process::Mapping& mapping,
                       const process::Mapping* callee, const process::AddressSpace& memory);
  const Rule& cached_rule(const CodePoint& point);
  void switch_to(const Abi& abi);

  RuleBook& rules_;
  Architecture machine_;
  const Abi* abi_ = nullptr;
  Rule frame_pointer_rule_;
  Rule signal_rule_;
  FlatMap<CodePoint, const Rule*> cache_;
};

}  // namespace hotline::unwind
