#pragma once

#include <array>
#include <optional>
#include <set>
#include <vector>

#include "base/flat_map.h"
#include "process/address_space.h"
#include "unwind/frame_cursor.h"
#include "unwind/generated_code.h"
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
  bool calls_callee_directly = false;  // As the code shows.
  bool was_read_live = false;  // From a thread that ran on meanwhile, and not from a sample.
  u32 meaning = 0;             // Of generated code: see GeneratedCode::Crossing.
  // These are set only if they are asked for, and only for frames that were found in the copy.
  u64 stack_pointer = 0;
  // A digest of all that stays the same while the frame waits for a call: its address, its stack
  // pointer, and the registers that calls preserve.
  u64 identity = 0;
  // The same for all the calls that it makes: a digest of its function and its stack pointer.
  u64 activation = 0;
  // Left to whoever needs it: a digest of its identity and all its bytes. Zero if there is none.
  u64 content = 0;
};

// Why a stack ends where it does.
enum class Ending : u8 {
  root,
  end_of_copy,
  no_unwind_information,  // For the last frame.
  implausible,            // The next frame would not be in code, or not further out.
  skewed,                 // The registers are of another moment than the stack.
  other_stack,            // The last frame switched stacks, and the kernel could not follow.
  end_of_kernel_chain,    // On such another stack.
  too_deep,
  unsupported_architecture,
  generated_code,   // A runtime does not understand the last frame.
  callers_on_heap,  // A runtime has moved them off the stack.
};

// What the kernel took from a thread.
struct SampledState {
  records::Registers registers;
  Bytes stack;
  // The return addresses that it found by following frame pointers, if it did.
  PackedArray<u64> kernel_chain;
};

struct WalkOptions {
  bool restores_tail_calls = true;
  bool identifies_frames = false;
  // If not null, it gets the registers of each frame. Those that were restored have none.
  std::vector<RegisterFile>* registers = nullptr;
  GeneratedCode* generated = nullptr;  // That of the process's runtime, if it has one.
  u64 time = 0;                        // Of the sample.
};

// Turns registers and stack bytes into frames. It belongs to one thread, and allocates only for
// code that it meets for the first time.
class Unwinder {
 public:
  Unwinder(RuleBook& rules, Architecture machine) : rules_(rules), machine_(machine) {}

  // Appends the user frames, innermost first. All but the first are in executable mappings.
  Ending unwind(const SampledState& state, const process::AddressSpace& memory,
                std::vector<UnwoundFrame>& frames, const WalkOptions& options = {});

  // The same from a frame that the last unwind() found, and which waits for a call. `stack` starts
  // at its stack pointer.
  Ending unwind_from(const RegisterFile& registers, Bytes stack,
                     const process::AddressSpace& memory, std::vector<UnwoundFrame>& frames,
                     const WalkOptions& options);

  // Hands the book what it has learnt, while no other thread is unwinding.
  void share_sites();

  // Whether nothing calls the code there. Nothing if that is not known.
  std::optional<bool> is_outermost(const CodePoint& point);

  // On arm64, a function that has not saved its return address is on no chain of frame pointers,
  // and a walk of those misses its caller. Gives that address, if the code at `point` is such.
  std::optional<ProcessAddress> unsaved_return_address(const CodePoint& point,
                                                       const records::Registers& registers,
                                                       const process::AddressSpace& memory);

 private:
  // The frame that a walk has come from.
  struct Callee {
    const process::Mapping* mapping = nullptr;
    CodePoint point;
    Site site;
    bool skipped_caller = false;
  };

  Ending walk(FrameCursor& cursor, const process::AddressSpace& memory,
              std::vector<UnwoundFrame>& frames, const WalkOptions& options);
  // The walk's frames start at `first`. Nothing if it goes on.
  std::optional<Ending> take_generated(const GeneratedCode::Crossing& crossing,
                                       binary::Location place, FrameCursor& cursor,
                                       std::vector<UnwoundFrame>& frames, size_t first,
                                       const WalkOptions& options) const;
  Site site_for(const CodePoint& point, const process::Mapping& mapping, const Callee& callee,
                const process::AddressSpace& memory);
  const Rule* rule_in_place_of(const Rule& usual, const CodePoint& point,
                               const process::Mapping& mapping, const FrameCursor& cursor,
                               const process::AddressSpace& memory);
  Step step_out(FrameCursor& cursor, const CodePoint& point, const Rule& rule);
  void identify(UnwoundFrame& frame, const Site& site, const RegisterFile& registers) const;
  void restore_missing_frames(const Site& caller, const Callee& callee,
                              std::vector<UnwoundFrame>& frames);
  const Site& cached_site(const CodePoint& point);
  void switch_to(const Abi& abi);
  void drop_caches_if_outdated();

  RuleBook& rules_;
  Architecture machine_;
  const Abi* abi_ = nullptr;
  Rule frame_pointer_rule_;
  Rule signal_rule_;
  Rule python_trampoline_rule_;
  Rule generated_rule_;  // It is never applied, and says only that the step was inferred.
  u64 edition_ = 0;
  RuleBook::Sites cache_;
  FlatMap<CodePoint, std::optional<u64>> frame_depths_;
  std::set<Rule> unset_frame_rules_;
  FlatMap<CodePoint, const Rule*> unset_frames_;
  FlatMap<CodePoint, bool> evaluates_python_;
  // By the function that was called and the one that was reached, each with its module.
  FlatMap<std::array<u64, 4>, std::vector<FileOffset>> missing_frames_;
};

}  // namespace hotline::unwind
