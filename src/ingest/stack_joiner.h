#pragma once

// No copy holds more than 64 KB. The rest of a deeper stack is taken from another sight of the
// same thread: a whole stack that was sampled, or one that was read from the live process.
//
//   the sample      leaf  c  c  b  b  a |                     | is where the copy ends
//   another sight         d  c  b  b  a  parse  run  main
//
// The proof is the overlap: frames with the same return address, stack pointer and saved registers.
// A program can have such frames under different callers, though. So each sight is compared with
// the one before, and if equal frames ever had other callers, the process needs a far longer
// overlap. Reading the live process finds that out in time, because ingest runs behind it.
//
// Such frames seldom have the same local variables too. So an overlap need only be longer than any
// that has misled if a run of its frames is equal in every byte; such runs have their own record of
// misleading. Only samples give them: a live read may find the variables of calls that have
// returned, under the callers of later ones.
//
// A frame that is larger than any copy, as one in rustc is, never has its caller sampled. For that
// alone, it is proof enough that the same function has the same stack pointer.

#include <deque>
#include <vector>

#include "base/flat_map.h"
#include "ingest/skew_guard.h"
#include "process/thread.h"

namespace hotline::ingest {

// Sets the `content` of each identified frame that lies wholly in `stack`, which starts at the
// first.
void digest_contents(std::span<unwind::UnwoundFrame> frames, Bytes stack);

class StackJoiner {
 public:
  StackJoiner(unwind::RuleBook& rules, Architecture machine) : unwinder_(rules, machine) {}

  // A sample of a live run. The frames of its stack must be identified.
  struct Moment {
    const process::Process& process;
    i32 tid = 0;
    u64 time = 0;
    const unwind::SampledState& state;
    unwind::GeneratedCode* generated = nullptr;
  };

  void remember(const Moment& moment, const UnwoundStack& whole);
  // These two give `cut` itself if there is no proof, and else a stack that is valid until the next
  // call. The first goes by what was seen before, and the second by the thread's next whole stack.
  UnwoundStack complete(const Moment& moment, const UnwoundStack& cut);
  UnwoundStack complete_from(std::span<const unwind::UnwoundFrame> seen,
                             const process::Process& process, const UnwoundStack& cut);

  // For any other whole stack: the frames that were below its stack pointer have returned. They may
  // linger in memory, where a live read takes them for part of the stack.
  void note_depth(const Moment& moment, u64 stack_pointer);
  void forget(i32 tid) { threads_.erase(tid); }

  // Whether this user may read the process, as far as is known.
  bool may_read(const process::Process& process) const;

 private:
  using Frames = std::vector<unwind::UnwoundFrame>;

  // The outer part of a stack, up to its root.
  struct Sight {
    u64 time = 0;
    Frames frames;
  };
  struct ThreadSights {
    u32 process = 0;     // Its serial.
    Frames latest;       // From no later than the samples that are being taken.
    Frames last_joined;  // Or a deeper one that it is part of.
    std::deque<Sight> ahead;
    u64 last_read_time = 0;
    u64 next_read_time = 0;
  };
  struct Trust {
    size_t sights = 0;
    size_t misleading_overlap = 0;   // The longest that had different callers.
    size_t misleading_contents = 0;  // The same for frames that were equal in every byte.
    bool huge_frames_mislead = false;
    bool is_readable = true;

    bool is_earned() const;
    size_t needed_identities() const;
    size_t needed_contents() const;
    // No shorter one can be a proof.
    size_t least_overlap_for(std::span<const unwind::UnwoundFrame> copied) const;
    // `seen` ends at the frame that has the identity of the last of `copied`.
    bool is_proof(std::span<const unwind::UnwoundFrame> copied,
                  std::span<const unwind::UnwoundFrame> seen) const;
    void compare(std::span<const unwind::UnwoundFrame> sight,
                 std::span<const unwind::UnwoundFrame> before);
  };

  ThreadSights& sights_of(const Moment& moment);
  UnwoundStack complete_between(const ThreadSights& sights, const process::Process& process,
                                const UnwoundStack& cut);
  UnwoundStack join(std::span<const unwind::UnwoundFrame> inner,
                    std::span<const unwind::UnwoundFrame> outer);
  std::optional<Frames> read_past_huge_frame(const Moment& moment,
                                             const unwind::UnwoundFrame& frame,
                                             const unwind::RegisterFile& registers, Trust& trust);
  void look_at_live_stack(const Moment& moment, ThreadSights& sights, Trust& trust);
  std::optional<Frames> read_live_stack(const Moment& moment,
                                        std::span<const unwind::UnwoundFrame> overlap,
                                        const unwind::RegisterFile& innermost, Trust& trust);

  unwind::Unwinder unwinder_;
  FlatMap<i32, ThreadSights> threads_;
  FlatMap<u32, Trust> processes_;  // By serial.
  Frames joined_;
  ByteBuffer live_bytes_;
};

}  // namespace hotline::ingest
