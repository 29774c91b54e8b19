#include "runtime/python/stack_reader.h"

#include <algorithm>
#include <ranges>

#include "unwind/thread_state.h"

namespace hotline::runtime::python {
namespace {

constexpr int most_copies = 12;
constexpr int repeats_of_still_stack = 5;
constexpr u64 page = 4096;
// The thread may have called this much deeper by the time of a copy.
constexpr u64 room_above_top = 512;
constexpr u64 largest_chunk_copy = 32 << 10;
// With the slot that a thread's first chunk leaves empty.
constexpr u64 chunk_header = 32;
constexpr size_t most_known_calls = 1 << 16;
constexpr u8 generator_owner = 1;
// From 3.12, each entry into the interpreter leaves a frame with this owner or a later one.
constexpr u8 first_native_owner = 3;

// Words that differ become zero.
ByteBuffer unchanged_words(ByteBuffer first, Bytes later) {
  for (size_t offset = 0; offset < first.size(); offset += sizeof(u64)) {
    if (load<u64>(&first[offset]) != load<u64>(&later[offset])) {
      std::fill_n(&first[offset], sizeof(u64), 0);
    }
  }
  return first;
}

}  // namespace

u64 PythonStack::innermost_entry() const {
  for (const PythonFrame& frame : std::views::reverse(frames)) {
    if (frame.entry != 0) return frame.entry;
  }
  return 0;
}

std::optional<StackReader::Top> StackReader::read_top(u64 state) const {
  const auto& thread = image_.layout.thread;
  std::array<u8, Layout::largest_struct> bytes{};
  const u64 size = std::max({thread.chunk + 16, thread.current_frame, thread.c_frame}) + 8;
  if (!image_.memory.read_all(state, std::span(bytes).first(size))) return std::nullopt;
  const auto word = [&](u64 offset) { return load<u64>(&bytes[offset]); };
  Top top{.frame = word(thread.current_frame), .chunk = word(thread.chunk)};
  const u64 used_end = word(thread.chunk + 8);
  top.chunk_end = std::min(used_end + room_above_top, word(thread.chunk + 16));
  if (top.chunk_end - top.chunk > largest_chunk_copy) top.chunk = top.chunk_end = 0;
  top.used_end = used_end;
  top.has_chunk_frames = top.chunk != 0 && used_end > top.chunk + chunk_header;
  if (!image_.layout.has_c_frames()) return top;
  top.c_frame = word(thread.c_frame);
  const std::optional<u64> frame = image_.memory.read<u64>(top.c_frame + thread.current_frame);
  top.frame = frame.value_or(0);
  return frame ? std::optional(top) : std::nullopt;
}

void StackReader::copy_regions() {
  regions_.resize(std::min(regions_.size(), LiveMemory::most_pieces / 2));
  std::vector<RemoteMemory::Piece> pieces;
  pieces.reserve(2 * regions_.size());
  size_t size = 0;
  for (Region& region : std::views::reverse(regions_)) {
    pieces.push_back({region.address, region.bytes});
  }
  for (Region& region : std::span(regions_).subspan(1)) {
    region.later.resize(region.bytes.size());
    pieces.push_back({region.address, region.later});
  }
  for (const RemoteMemory::Piece& piece : pieces) size += piece.bytes.size();
  if (image_.memory.read_pieces(pieces) != size) regions_.assign(1, {});
}

Bytes StackReader::find(u64 address, u64 size) const {
  for (const auto& [start, bytes, later] : regions_) {
    if (size <= bytes.size() && address - start <= bytes.size() - size) {
      return Bytes(bytes).subspan(address - start, size);
    }
  }
  return {};
}

// A frame's callers are mostly just below it.
Bytes StackReader::fetch(u64 address, u64 size) {
  if (const Bytes copied = find(address, size); !copied.empty()) return copied;
  constexpr size_t few_regions = 8;
  const u64 start = regions_.size() > few_regions ? align_down(address, page) : address;
  Region& region = regions_.emplace_back(Region{start, ByteBuffer(address - start + size)});
  if (!image_.memory.read_all(start, region.bytes)) regions_.pop_back();
  return find(address, size);
}

std::optional<StackReader::Copied> StackReader::parse(u64 address, Bytes header) {
  const auto& layout = image_.layout.frame;
  // From 3.14 the lowest bits of a reference are flags.
  const auto reference = [&](u64 offset) { return load<u64>(&header[offset]) & ~u64{3}; };
  Copied frame{address, reference(layout.code), load<u64>(&header[layout.instruction]),
               reference(layout.function)};
  const u32 copy = layout.bytecode_copy != 0 ? load<u32>(&header[layout.bytecode_copy]) : 0;
  const std::optional<u64> bytecode = codes_.bytecode_of(frame.code_address, copy);
  if (!bytecode) return std::nullopt;
  const u64 index = (frame.instruction - *bytecode) / 2;
  // Before 3.13, a frame that has not started points just before its code.
  const bool has_started = frame.instruction + 2 != *bytecode;
  const auto fits = [&] {
    return frame.code && (!has_started || index < frame.code->lines.size());
  };
  frame.code = codes_.at(frame.code_address, false);
  if (frame.code && !fits()) frame.code = codes_.at(frame.code_address, true);
  if (!fits()) return std::nullopt;
  frame.line = has_started ? frame.code->lines[index] : frame.code->first_line;
  frame.has_ended = has_started && frame.code->is_last[index];
  frame.is_generator = header[layout.owner] == generator_owner;
  frame.is_at_loop = has_started && frame.code->is_loop[index];
  return frame;
}

// In 3.11, each entry into the interpreter has a _PyCFrame, and marks its first frame.
void StackReader::add_c_frames(u64 c_frame, Chain& chain) {
  constexpr u64 previous_c_frame = 16;
  for (size_t index = chain.size(); index-- > 0;) {
    if (chain[index].entry == 0) continue;
    chain[index].entry = c_frame;
    const Bytes previous = fetch(c_frame + previous_c_frame, sizeof(u64));
    if (!previous.empty()) c_frame = load<u64>(previous.data());
  }
}

std::optional<StackReader::Chain> StackReader::follow(const Top& top) {
  const auto& layout = image_.layout.frame;
  const bool marks_entries = image_.layout.minor_version == 11;
  Chain chain;
  u64 address = top.frame;
  for (size_t steps = 0; address != 0; ++steps) {
    const Bytes header = fetch(address, layout.locals);
    if (header.empty() || steps == most_frames) return std::nullopt;
    if (header[layout.owner] >= first_native_owner) {
      if (!chain.empty() && chain.back().entry == 0) chain.back().entry = address;
    } else if (std::optional<Copied> frame = parse(address, header)) {
      frame->entry = marks_entries ? header[layout.owner - 1] : 0;
      chain.push_back(*std::move(frame));
    } else {
      return std::nullopt;
    }
    address = load<u64>(&header[layout.previous]);
  }
  // A generator that has yielded has no caller, and would seem to be the root.
  const bool has_base = std::ranges::any_of(
      chain, [&](const Copied& frame) { return frame.address - top.chunk <= chunk_header; });
  if (!chain.empty() && (chain.back().entry == 0 || (top.has_chunk_frames && !has_base))) {
    return std::nullopt;
  }
  std::ranges::reverse(chain);
  if (marks_entries) add_c_frames(top.c_frame, chain);
  return chain;
}

bool StackReader::has_callee(const Copied& frame) {
  const auto& layout = image_.layout.frame;
  const u64 above = frame.address + frame.code->frame_size;
  const Bytes header = find(above, layout.locals);
  if (header.empty() || load<u64>(&header[layout.previous]) != frame.address) return false;
  const std::optional<Copied> callee = parse(above, header);
  return callee && !callee->has_ended;
}

bool StackReader::holds_function_of(const Copied& caller, const Copied& callee) const {
  const u64 locals = image_.layout.frame.locals;
  const PackedArray<u64> slots(find(caller.address + locals, caller.code->frame_size - locals));
  for (const u64 slot : slots) {
    if ((slot & ~u64{3}) == callee.function_object) return true;
  }
  return false;
}

// The chunk, and the far end of a very deep stack, are copied only once.
bool StackReader::is_same_later(const Copied& frame, u64 offset) const {
  return std::ranges::none_of(regions_, [&](const Region& region) {
    const unwind::StackCopy first{region.address, region.bytes};
    const unwind::StackCopy later{region.address, region.later};
    const std::optional<u64> word = later.read(frame.address + offset, sizeof(u64));
    return word && word != first.read(frame.address + offset, sizeof(u64));
  });
}

bool StackReader::is_seen_twice(const Chain& chain, size_t callee, const Chain& earlier) const {
  const auto& layout = image_.layout.frame;
  return callee < earlier.size() && earlier[callee - 1] == chain[callee - 1] &&
         earlier[callee].code_address == chain[callee].code_address &&
         is_same_later(chain[callee - 1], layout.instruction) &&
         is_same_later(chain[callee], layout.previous);
}

// How many of the outermost frames are sound.
size_t StackReader::sound_length(const Chain& chain, const Chain& earlier) {
  for (size_t index = 0; index < chain.size(); ++index) {
    const Copied& callee = chain[index];
    if (callee.has_ended) return index;
    if (index == 0) continue;
    const Copied& caller = chain[index - 1];
    // A loop resumes a generator, but reaches a plain function only through native code.
    if (caller.is_at_loop && callee.is_generator) continue;
    if (caller.is_at_loop && callee.entry == 0) return index;
    const bool is_just_above = callee.address == caller.address + caller.code->frame_size;
    if (is_just_above && holds_function_of(caller, callee)) continue;
    const std::pair pair(caller.code_address, callee.code_address);
    const auto last = last_calls_.find(pair);
    if (last != last_calls_.end() && last->second == caller.instruction) continue;
    if (!is_seen_twice(chain, index, earlier)) return index;
    if (last_calls_.size() == most_known_calls) last_calls_.clear();
    last_calls_[pair] = caller.instruction;
  }
  return chain.size();
}

// A code object cannot be freed while a frame runs it, so only new frames need a check.
std::optional<PythonStack> StackReader::stack_of(const Chain& chain) {
  PythonStack stack;
  for (size_t index = 0; index < chain.size(); ++index) {
    const Copied& frame = chain[index];
    const bool is_checked =
        index < checked_.size() && checked_[index] == frame && index + 1 < chain.size();
    if (!is_checked && codes_.at(frame.code_address, true) != frame.code) return std::nullopt;
    if (frame.code->is_shim) continue;
    stack.frames.push_back({frame.code->function, frame.line, frame.instruction, frame.entry});
  }
  checked_ = chain;
  return stack;
}

std::optional<PythonStack> StackReader::confirmed(const Chain& chain, const Top& top) {
  std::optional<PythonStack> stack = stack_of(chain);
  if (!stack || stack->frames.empty()) return stack;
  // As the second region it is copied just before the chunk and just after, so a call that began or
  // ended meanwhile shows.
  constexpr u64 size = PythonStack::native_size;
  regions_.insert(regions_.begin() + 1, {stack->innermost_entry() - size, ByteBuffer(size)});
  copy_regions();
  stack->is_steady = regions_.size() > 1 && follow(top) == chain;
  if (stack->is_steady) stack->native = unchanged_words(regions_[1].bytes, regions_[1].later);
  return stack;
}

std::optional<PythonStack> StackReader::read_from(u64 state, const Top& top) {
  regions_.assign(1, {top.chunk, ByteBuffer(top.chunk_end - top.chunk)});
  Chain earlier;
  Chain best;
  int repeats = 0;
  for (int copies = 0; copies < most_copies; ++copies) {
    copy_regions();
    std::optional<Chain> chain = follow(top);
    if (!chain) continue;
    const size_t sound = sound_length(*chain, earlier);
    const bool is_whole = sound == chain->size() && (sound == 0 || !has_callee(chain->back()));
    if (is_whole) {
      if (std::optional<PythonStack> stack = confirmed(*chain, top)) return stack;
      continue;
    }
    // Freeing a frame's variables can take long, and so can whatever leaves no frame above it.
    const std::optional<Top> later = *chain == earlier ? read_top(state) : std::nullopt;
    repeats = later && later->frame == top.frame ? repeats + 1 : 0;
    if (repeats == repeats_of_still_stack) return confirmed(*chain, top);
    if (sound >= best.size()) best.assign(chain->begin(), chain->begin() + sound);
    earlier = *std::move(chain);
  }
  return best.empty() ? std::nullopt : stack_of(best);
}

// Zero if the frames there do not add up.
u64 StackReader::last_frame_in_chunk(const Top& top) {
  for (const u64 base : {top.chunk + chunk_header, top.chunk + chunk_header - sizeof(u64)}) {
    for (u64 address = base; address < top.used_end;) {
      const Bytes header = find(address, image_.layout.frame.locals);
      const std::optional<Copied> frame = header.empty() ? std::nullopt : parse(address, header);
      if (!frame) break;
      address += frame->code->frame_size;
      if (address == top.used_end) return frame->address;
    }
  }
  return 0;
}

std::optional<PythonStack> StackReader::read(u64 state) {
  std::optional<Top> top = read_top(state);
  if (!top) return std::nullopt;
  if (std::optional<PythonStack> stack = read_from(state, *top)) return stack;
  // A generator may be gone before it can be read. Its time then counts for the nearest plain
  // function, and not for whatever else the thread does.
  const u64 outer = last_frame_in_chunk(*top);
  if (outer == 0 || std::exchange(top->frame, outer) == outer) return std::nullopt;
  std::optional<PythonStack> stack = read_from(state, *top);
  if (stack) stack->is_steady = false;
  return stack;
}

}  // namespace hotline::runtime::python
