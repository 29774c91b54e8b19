#include "ingest/stack_joiner.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <thread>

#include <xxhash.h>

#include "base/monotonic_time.h"
#include "base/process_memory.h"

namespace hotline::ingest {
namespace {

using unwind::UnwoundFrame;
using FrameSpan = std::span<const UnwoundFrame>;

constexpr size_t least_overlap = 2;
constexpr size_t least_equal_contents = 4;
// With fewer, a process whose overlaps mislead could have escaped notice.
constexpr size_t sights_before_trust = 32;
constexpr std::chrono::milliseconds pause_between_first_reads{1};
constexpr u64 least_ns_between_reads = 5'000'000;
constexpr u64 most_ns_between_reads = 20'000'000;
constexpr u64 pauses_for_a_read = 20;
// A read may go this far past the root, so it starts small and grows only for a large frame.
constexpr size_t first_read_size = 16 << 10;
constexpr size_t largest_read_size = 4 << 20;
constexpr size_t root_frame_size = 512;
constexpr size_t confirming_reads = 2;
constexpr u64 huge_frame_size = 48 << 10;
constexpr size_t most_remembered = 4096;

// The frames that were found in the copy.
FrameSpan identified_part(FrameSpan frames) {
  return frames.first(std::ranges::find(frames, 0U, &UnwoundFrame::identity) - frames.begin());
}

// An interpreter makes the calls of all its functions from the same few addresses.
bool are_same_call(const UnwoundFrame& one, const UnwoundFrame& other) {
  return one.address == other.address && one.meaning == other.meaning;
}

// How many of a copy's outermost frames it takes to rule out a match by chance. A frame of a
// recursion that fills the copy could stand almost anywhere in it, and so says little.
size_t telling_overlap_of(FrameSpan copied) {
  constexpr size_t worth_of_a_rare_frame = 12;
  size_t overlap = 0;
  for (size_t worth = 0;
       worth < least_overlap * worth_of_a_rare_frame && overlap < copied.size() / 2; ++overlap) {
    const size_t repeats = std::ranges::count_if(copied, [&](const UnwoundFrame& frame) {
      return are_same_call(frame, copied[copied.size() - 1 - overlap]);
    });
    worth += repeats > 2 + copied.size() / 8 ? 1 : worth_of_a_rare_frame;
  }
  return overlap;
}

bool have_same_calls(FrameSpan one, FrameSpan other) {
  return std::ranges::equal(one, other, are_same_call);
}

bool have_same_identity(const UnwoundFrame& one, const UnwoundFrame& other) {
  return one.identity == other.identity;
}

bool have_same_content(const UnwoundFrame& one, const UnwoundFrame& other) {
  return one.content != 0 && one.content == other.content;
}

// Any large program has a few equal frames by chance. A long run of them is no chance, and a longer
// one may come.
size_t margin_for(size_t misleading_run) { return misleading_run * misleading_run / 3; }

// The longest run of equal frames that have different callers in the two stacks.
size_t misleading_run_of(FrameSpan one, FrameSpan other, const auto& are_equal) {
  while (!one.empty() && !other.empty() && are_same_call(one.back(), other.back()) &&
         one.back().stack_pointer == other.back().stack_pointer) {
    one = one.first(one.size() - 1);
    other = other.first(other.size() - 1);
  }
  size_t longest = 0;
  for (size_t run = 0; !one.empty() && !other.empty();) {
    const u64 left = one.front().stack_pointer;
    const u64 right = other.front().stack_pointer;
    run = are_equal(one.front(), other.front()) ? run + 1 : 0;
    longest = std::max(longest, run);
    if (left <= right) one = one.subspan(1);
    if (right <= left) other = other.subspan(1);
  }
  return longest;
}

// The frames outside the huge one that is the same call of the same function as `frame`. None if
// there is none.
FrameSpan callers_of_huge(const UnwoundFrame& frame, FrameSpan seen) {
  const auto same = std::ranges::find(seen, frame.activation, &UnwoundFrame::activation);
  if (frame.activation == 0 || seen.end() - same < 2) return {};
  const FrameSpan callers(same + 1, seen.end());
  return callers.front().stack_pointer - same->stack_pointer >= huge_frame_size ? callers
                                                                                : FrameSpan();
}

bool has_misleading_huge_frame(FrameSpan one, FrameSpan other) {
  for (; one.size() > 1; one = one.subspan(1)) {
    if (one[1].stack_pointer - one[0].stack_pointer < huge_frame_size) continue;
    const FrameSpan callers = callers_of_huge(one[0], other);
    if (!callers.empty() && !have_same_calls(callers, one.subspan(1))) return true;
  }
  return false;
}

unwind::WalkOptions walk_options_for(const StackJoiner::Moment& moment,
                                     std::vector<unwind::RegisterFile>& registers) {
  return {.identifies_frames = true,
          .registers = &registers,
          .generated = moment.generated,
          .time = moment.time};
}

// Returns how many bytes it read.
size_t read_live(i32 tid, u64 address, std::span<u8> bytes, bool& is_permitted) {
  const ssize_t count = read_process_memory(tid, address, bytes);
  if (count < 0 && errno == EPERM) is_permitted = false;
  return std::max<ssize_t>(count, 0);
}

}  // namespace

void digest_contents(std::span<UnwoundFrame> frames, Bytes stack) {
  for (size_t index = 0; index + 1 < frames.size() && frames[index + 1].identity != 0; ++index) {
    const u64 start = frames[index].stack_pointer - frames.front().stack_pointer;
    const u64 end = frames[index + 1].stack_pointer - frames.front().stack_pointer;
    if (start > end || end > stack.size()) return;
    frames[index].content =
        XXH3_64bits_withSeed(stack.data() + start, end - start, frames[index].identity);
  }
}

bool StackJoiner::Trust::is_earned() const { return is_readable && sights >= sights_before_trust; }

size_t StackJoiner::Trust::needed_identities() const {
  return least_overlap + margin_for(misleading_overlap);
}

size_t StackJoiner::Trust::needed_contents() const {
  return least_equal_contents + margin_for(misleading_contents);
}

size_t StackJoiner::Trust::least_overlap_for(std::span<const UnwoundFrame> copied) const {
  const size_t with_contents = std::max(needed_contents(), misleading_overlap + 1);
  return std::max(telling_overlap_of(copied), std::min(needed_identities(), with_contents));
}

bool StackJoiner::Trust::is_proof(std::span<const UnwoundFrame> copied,
                                  std::span<const UnwoundFrame> seen) const {
  size_t overlap = 0;
  size_t equal_contents = 0;
  auto other = seen.rbegin();
  for (size_t run = 0; overlap < std::min(copied.size(), seen.size()); ++overlap, ++other) {
    const UnwoundFrame& frame = copied[copied.size() - 1 - overlap];
    if (!have_same_identity(frame, *other)) break;
    run = have_same_content(frame, *other) && !other->was_read_live ? run + 1 : 0;
    equal_contents = std::max(equal_contents, run);
  }
  return overlap >= least_overlap_for(copied) &&
         (overlap >= needed_identities() || equal_contents >= needed_contents());
}

void StackJoiner::Trust::compare(std::span<const UnwoundFrame> sight,
                                 std::span<const UnwoundFrame> before) {
  ++sights;
  huge_frames_mislead |= has_misleading_huge_frame(sight, before);
  misleading_overlap =
      std::max(misleading_overlap, misleading_run_of(sight, before, have_same_identity));
  misleading_contents =
      std::max(misleading_contents, misleading_run_of(sight, before, have_same_content));
}

bool StackJoiner::may_read(const process::Process& process) const {
  const auto trust = processes_.find(process.serial);
  return trust == processes_.end() || trust->second.is_readable;
}

StackJoiner::ThreadSights& StackJoiner::sights_of(const Moment& moment) {
  if (threads_.size() > most_remembered) threads_.clear();
  if (processes_.size() > most_remembered) processes_.clear();
  ThreadSights& sights = threads_[moment.tid];
  if (sights.process != moment.process.serial) sights = {.process = moment.process.serial};
  for (; !sights.ahead.empty() && sights.ahead.front().time <= moment.time;
       sights.ahead.pop_front()) {
    sights.latest = std::move(sights.ahead.front().frames);
  }
  return sights;
}

void StackJoiner::remember(const Moment& moment, const UnwoundStack& whole) {
  if (whole.frames.back().identity == 0) return;
  ThreadSights& sights = sights_of(moment);
  processes_[sights.process].compare(whole.frames, sights.latest);
  sights.latest.assign(whole.frames.begin(), whole.frames.end());
}

void StackJoiner::note_depth(const Moment& moment, u64 stack_pointer) {
  if (!threads_.contains(moment.tid)) return;
  Frames& frames = sights_of(moment).latest;
  // It may be on another stack altogether, such as a fiber's.
  if (frames.empty() || stack_pointer > frames.back().stack_pointer) return;
  frames.erase(frames.begin(),
               std::ranges::lower_bound(frames, stack_pointer, {}, &UnwoundFrame::stack_pointer));
}

UnwoundStack StackJoiner::complete(const Moment& moment, const UnwoundStack& cut) {
  ThreadSights& sights = sights_of(moment);
  Trust& trust = processes_[sights.process];
  const FrameSpan inner = identified_part(cut.frames);
  if (inner.empty()) return cut;
  note_depth(moment, inner.front().stack_pointer);
  // Only a read that follows the sample can show that its callers have just changed.
  const bool is_join_unchecked =
      moment.time > sights.last_read_time &&
      complete_from(sights.latest, moment.process, cut).ending != cut.ending;
  if (const u64 start = monotonic_time();
      trust.is_readable && (is_join_unchecked || start >= sights.next_read_time)) {
    look_at_live_stack(moment, sights, trust);
    const u64 end = monotonic_time();
    sights.last_read_time = start;
    sights.next_read_time = end + std::clamp(pauses_for_a_read * (end - start),
                                             least_ns_between_reads, most_ns_between_reads);
  }
  UnwoundStack joined = complete_from(sights.latest, moment.process, cut);
  if (joined.ending == cut.ending && !sights.ahead.empty() && trust.is_earned() &&
      !trust.huge_frames_mislead) {
    const FrameSpan callers = callers_of_huge(inner.back(), sights.ahead.front().frames);
    if (!callers.empty()) joined = join(inner, callers);
  }
  if (joined.ending == cut.ending) joined = complete_between(sights, moment.process, cut);
  if (joined.ending != unwind::Ending::root) return joined;
  sights.latest = joined_;
  const FrameSpan callers = joined.frames.subspan(1);
  const bool is_part_of_last =
      callers.size() < sights.last_joined.size() &&
      have_same_calls(callers, FrameSpan(sights.last_joined).last(callers.size()));
  if (!is_part_of_last) sights.last_joined = joined_;
  return joined;
}

// The thread has been back in its outer frames since it was last this deep. So it takes a sight
// from before that and one from after the sample, which must agree.
UnwoundStack StackJoiner::complete_between(const ThreadSights& sights,
                                           const process::Process& process,
                                           const UnwoundStack& cut) {
  if (sights.ahead.empty()) return cut;
  if (complete_from(sights.last_joined, process, cut).ending == cut.ending) return cut;
  const Frames by_earlier = joined_;
  const UnwoundStack by_later = complete_from(sights.ahead.front().frames, process, cut);
  return have_same_calls(by_earlier, by_later.frames) ? by_later : cut;
}

UnwoundStack StackJoiner::complete_from(FrameSpan seen, const process::Process& process,
                                        const UnwoundStack& cut) {
  const FrameSpan inner = identified_part(cut.frames);
  const Trust& trust = processes_[process.serial];
  if (inner.empty() || !trust.is_earned()) return cut;
  if (const FrameSpan callers = callers_of_huge(inner.back(), seen); !callers.empty()) {
    return trust.huge_frames_mislead ? cut : join(inner, callers);
  }
  const auto junction = std::ranges::find(seen, inner.back().identity, &UnwoundFrame::identity);
  if (junction == seen.end() || !trust.is_proof(inner, {seen.begin(), junction + 1})) return cut;
  return join(inner, {junction + 1, seen.end()});
}

UnwoundStack StackJoiner::join(FrameSpan inner, FrameSpan outer) {
  joined_.assign(inner.begin(), inner.end());
  joined_.insert(joined_.end(), outer.begin(), outer.end());
  if (joined_.size() <= unwind::max_frames) return {joined_};
  return {FrameSpan(joined_).first(unwind::max_frames), unwind::Ending::too_deep};
}

void StackJoiner::look_at_live_stack(const Moment& moment, ThreadSights& sights, Trust& trust) {
  Frames sampled;
  std::vector<unwind::RegisterFile> registers;
  unwinder_.unwind({moment.state.registers, moment.state.stack}, moment.process.memory, sampled,
                   walk_options_for(moment, registers));
  if (sampled.empty() || registers.size() != sampled.size()) return;

  // The longest overlap that is still there shows best whether overlaps mislead. A short one
  // serves only to show that.
  bool is_short = false;
  const auto read = [&]() -> std::optional<Frames> {
    const size_t needed = trust.least_overlap_for(sampled);
    for (size_t overlap = sampled.size() - 1; overlap >= needed;
         overlap = overlap > needed ? std::max(overlap / 2, needed) : 0) {
      is_short = overlap < trust.needed_identities();
      size_t start = sampled.size() - overlap;
      // A frame that was restored has no registers of its own.
      while (start + 1 < sampled.size() &&
             sampled[start].stack_pointer == sampled[start + 1].stack_pointer)
        ++start;
      if (auto live =
              read_live_stack(moment, FrameSpan(sampled).subspan(start), registers[start], trust))
        return live;
    }
    is_short = false;
    return read_past_huge_frame(moment, sampled.back(), registers.back(), trust);
  };
  while (std::optional<Frames> live = read()) {
    for (UnwoundFrame& frame : *live) frame.was_read_live = true;
    trust.compare(*live, sights.ahead.empty() ? sights.latest : sights.ahead.back().frames);
    if (!is_short) sights.ahead.push_back({monotonic_time(), *std::move(live)});
    if (trust.sights >= sights_before_trust) break;
    std::this_thread::sleep_for(pause_between_first_reads);
  }
}

// The frame may have returned since. Then its caller has gone on to call something else.
std::optional<StackJoiner::Frames> StackJoiner::read_past_huge_frame(
    const Moment& moment, const UnwoundFrame& frame, const unwind::RegisterFile& registers,
    Trust& trust) {
  if (trust.huge_frames_mislead) return std::nullopt;
  std::optional<Frames> live = read_live_stack(moment, {&frame, 1}, registers, trust);
  const FrameSpan callers = live ? callers_of_huge(frame, *live) : FrameSpan();
  return !callers.empty() && callers.front().calls_callee_directly ? live : std::nullopt;
}

// The stack from `overlap` to its root as it is now, if those frames are still there.
std::optional<StackJoiner::Frames> StackJoiner::read_live_stack(
    const Moment& moment, FrameSpan overlap, const unwind::RegisterFile& innermost, Trust& trust) {
  const auto read_in_pieces_of = [&](size_t size) -> std::optional<Frames> {
    unwind::RegisterFile from = innermost;
    Frames frames{overlap.front()};
    std::vector<unwind::RegisterFile> registers;
    while (size <= largest_read_size) {
      live_bytes_.resize(size);
      const size_t count =
          read_live(moment.tid, frames.back().stack_pointer, live_bytes_, trust.is_readable);
      if (count == 0) break;
      frames.pop_back();
      const size_t first = frames.size();
      registers.clear();
      const unwind::Ending ending =
          unwinder_.unwind_from(from, Bytes(live_bytes_).first(count), moment.process.memory,
                                frames, walk_options_for(moment, registers));
      digest_contents(std::span(frames).subspan(first), Bytes(live_bytes_).first(count));
      const size_t compared = std::min(frames.size(), overlap.size());
      if (!std::ranges::equal(FrameSpan(frames).first(compared), overlap.first(compared), {},
                              &UnwoundFrame::identity, &UnwoundFrame::identity)) {
        break;
      }
      if (ending == unwind::Ending::root) return frames;
      if (ending != unwind::Ending::end_of_copy || frames.size() > unwind::max_frames ||
          !frames.back().is_return || frames.back().identity == 0) {
        break;
      }
      size = registers.size() > 1 ? first_read_size : 2 * size;
      from = registers.back();
    }
    return std::nullopt;
  };
  if (!overlap.front().is_return) return std::nullopt;
  std::optional<Frames> whole = read_in_pieces_of(first_read_size);
  if (!whole || whole->size() < overlap.size()) return std::nullopt;

  // The thread runs on meanwhile, so the pieces may be of different stacks. Only a stack that is
  // read alike again, and in one piece, counts.
  const size_t extent = whole->back().stack_pointer - whole->front().stack_pointer;
  for (size_t check = 0; check < confirming_reads; ++check) {
    const std::optional<Frames> again =
        read_in_pieces_of(std::min(extent + root_frame_size, largest_read_size));
    if (!again) return std::nullopt;
    if (have_same_calls(*again, *whole)) continue;
    trust.compare(*again, *whole);
    return std::nullopt;
  }
  return whole;
}

}  // namespace hotline::ingest
