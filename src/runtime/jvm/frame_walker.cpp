#include "runtime/jvm/frame_walker.h"

namespace hotline::runtime::jvm {
namespace {

namespace x86 = isa::x86;
using Outcome = unwind::GeneratedCode::Outcome;
using unwind::SymbolicValue;

// The arguments of a native method take no more room on the stack.
constexpr u64 reach_of_frame_search = 2048;
constexpr std::string_view interpreter_blob = "Interpreter";
// One that runs is complete, so more tries would not help.
constexpr size_t most_interpreter_reads = 16;

// `is_past_copy` is set if that is why there is none.
std::optional<u64> value_at(const FrameWalker::Position& position, SymbolicValue value,
                            bool& is_past_copy) {
  if (value.base == x86::no_register) return std::nullopt;
  const std::optional<u64> base = position.registers[unwind::dwarf_numbers[value.base]];
  if (!base) return std::nullopt;
  const u64 sum = *base + value.offset;
  if (!value.is_loaded) return sum;
  const std::optional<u64> word = position.stack.read(sum, sizeof(u64));
  is_past_copy |= !word && sum >= position.stack.start && sum - position.stack.start < 1 << 20;
  return word;
}

std::optional<u64> value_at(const FrameWalker::Position& position, SymbolicValue value) {
  bool is_past_copy = false;
  return value_at(position, value, is_past_copy);
}

}  // namespace

FrameWalker::FrameWalker(const RemoteMemory& memory, const Layout& layout, Meanings& meanings)
    : memory_(memory),
      layout_(layout),
      meanings_(meanings),
      unloadings_(memory, layout),
      code_(memory, layout_, unloadings_),
      methods_(memory, layout_, unloadings_, meanings.module()),
      sites_(memory, layout_, code_, methods_, meanings),
      interpreter_meaning_(meanings.of_name("[interpreter]")) {}

bool FrameWalker::is_interpreted(u64 address) {
  if (!interpreter_ && interpreter_reads_ < most_interpreter_reads &&
      code_.name_at(address) == interpreter_blob) {
    ++interpreter_reads_;
    interpreter_ = Interpreter::read(memory_, layout_);
  }
  return interpreter_ && interpreter_->holds(address);
}

bool FrameWalker::is_call_stub_return(u64 address) {
  if (call_stub_return_ == 0) {
    call_stub_return_ = memory_.read<u64>(layout_.statics.call_stub_return).value_or(0);
  }
  return address == call_stub_return_;
}

FrameWalker::Caller FrameWalker::caller_at(u64 return_address, u64 time) {
  if (!code_.holds(return_address)) return Caller::native;
  if (is_interpreted(return_address)) return Caller::interpreted;
  if (is_call_stub_return(return_address)) return Caller::stub;
  const std::shared_ptr<Blob> blob = code_.blob_at(return_address, time);
  if (!blob) return Caller::impossible;
  if (!blob->compiled) return Caller::stub;
  const CompiledMethod& compiled = *blob->compiled;
  if (!compiled.is_described() || compiled.is_stop(return_address) ||
      compiled.place_of_original(return_address)) {
    return Caller::compiled;
  }
  return compiled.follows_call(return_address) ? Caller::compiled_leaf : Caller::impossible;
}

FrameWalker::Crossing FrameWalker::leave(const Position& position, const WayOut& way, u32 meaning) {
  bool is_past_copy = false;
  const std::optional<u64> return_address = value_at(position, way.return_address, is_past_copy);
  const std::optional<u64> stack_pointer = value_at(position, way.stack_pointer, is_past_copy);
  if (!return_address || !stack_pointer) {
    return {is_past_copy ? Outcome::past_copy : Outcome::not_understood, meaning};
  }
  return {Outcome::crossed, meaning, *return_address, *stack_pointer,
          value_at(position, way.frame_pointer)};
}

FrameWalker::Crossing FrameWalker::cross(const Position& position) {
  if (!code_.holds(position.address)) return {};
  if (is_interpreted(position.address)) return cross_interpreted(position);
  if (position.is_return && is_call_stub_return(position.address)) {
    return leave(position, out_by_frame_pointer(), Meanings::call_from_native);
  }
  const std::shared_ptr<Blob> blob = code_.blob_at(position.address, position.time);
  if (!blob || blob->name == interpreter_blob) return {Outcome::not_understood};
  return blob->compiled ? cross_compiled(position, *blob) : cross_stub(position, *blob);
}

// Only Java code and stubs call a method.
FrameWalker::Crossing FrameWalker::from_method(Crossing crossing, u64 time) {
  if (crossing.outcome != Outcome::crossed) return crossing;
  const Caller caller = caller_at(crossing.return_address, time);
  const bool is_possible =
      caller == Caller::compiled || caller == Caller::interpreted || caller == Caller::stub;
  return is_possible ? crossing : Crossing{Outcome::not_understood, crossing.meaning};
}

FrameWalker::Crossing FrameWalker::cross_compiled(const Position& position, Blob& blob) {
  u64 address = position.address;
  if (const auto place = blob.compiled->place_of_original(address); place && position.is_return) {
    const std::optional<u64> original =
        value_at(position, {x86::rsp, static_cast<i64>(*place), true});
    if (!original) return {Outcome::cut_by_copy};
    if (!blob.compiled->is_stop(*original)) return {Outcome::not_understood};
    address = *original;
  }
  const Blob::Site site = sites_.at(blob, address, position.is_return, position.time);
  return from_method(leave(position, *site.way_out, site.meaning), position.time);
}

FrameWalker::Crossing FrameWalker::cross_stub(const Position& position, Blob& blob) {
  if (position.is_return && sites_.is_return_barrier(blob, position.address)) {
    return {Outcome::callers_on_heap, meanings_.of_name("[virtual thread]")};
  }
  const Blob::Site site = sites_.at(blob, position.address, position.is_return, position.time);
  const auto caller_by = [&](const Crossing& crossing) {
    return crossing.outcome == Outcome::crossed ? caller_at(crossing.return_address, position.time)
                                                : Caller::impossible;
  };
  if (kind_of_stub(blob) == StubKind::adapter && !position.is_return) {
    // On the way to compiled code the stack pointer is aligned, and only rbp leads to the caller.
    for (const SymbolicValue place : {SymbolicValue{x86::rsp, 0, true}, SymbolicValue{x86::rax}}) {
      const Crossing crossing = leave(position, {place, {x86::rsp}, {x86::rbp}}, site.meaning);
      const Caller caller = caller_by(crossing);
      if (caller == Caller::compiled) break;
      if (caller == Caller::interpreted || is_call_stub_return(crossing.return_address)) {
        return crossing;
      }
    }
  }
  if (site.way_out) {
    const Crossing crossing = leave(position, *site.way_out, site.meaning);
    if (crossing.outcome == Outcome::past_copy || caller_by(crossing) != Caller::impossible) {
      return crossing;
    }
  }
  // A long stub has a frame pointer. If rbp were an older frame's, this would be a Java call.
  const Crossing crossing = leave(position, out_by_frame_pointer(), site.meaning);
  return caller_by(crossing) == Caller::compiled_leaf
             ? crossing
             : Crossing{Outcome::not_understood, site.meaning};
}

u32 FrameWalker::meaning_of(const Method& method, u32 bytecode_index) {
  const u32 line = method.line_at(bytecode_index);
  return meanings_.of_line(meanings_.module().line_in(method.function, line).offset);
}

u32 FrameWalker::meaning_of_entry(const Position& position) {
  const Method* method = methods_.at(value_at(position, {x86::rbx}).value_or(0), position.time);
  return method != nullptr ? meaning_of(*method, 0) : interpreter_meaning_;
}

FrameWalker::Crossing FrameWalker::cross_interpreted(const Position& position) {
  const Interpreter::Phase phase = interpreter_->phase_at(position.address, position.is_return);
  const u64 top = value_at(position, {x86::rsp}).value_or(0);
  if (phase.way_out) {
    const u32 meaning = phase.is_entry ? meaning_of_entry(position) : Meanings::scaffolding;
    Crossing crossing = from_method(leave(position, *phase.way_out, meaning), position.time);
    const bool returns_to_interpreter = interpreter_->holds(crossing.return_address);
    // A method handle takes an argument off the stack after the caller has noted its stack pointer.
    if (returns_to_interpreter) crossing.stack_pointer = std::max(crossing.stack_pointer, top);
    if (phase.is_entry || (crossing.outcome == Outcome::crossed && !returns_to_interpreter)) {
      return crossing;
    }
  }
  std::optional<u64> frame = value_at(position, {x86::rbp});
  if (!frame) frame = find_interpreted_frame(position);
  if (!frame || *frame < top) return {Outcome::not_understood, interpreter_meaning_};
  if (*frame - top >= interpreted_frame::fixed_size) return cross_interpreted_at(position, *frame);
  if (!phase.is_entry) return {Outcome::not_understood, interpreter_meaning_};
  WayOut way = out_by_frame_pointer();
  way.stack_pointer = *frame == top ? SymbolicValue{x86::r13}
                                    : SymbolicValue{x86::rbp, interpreted_frame::sender, true};
  const std::optional<u64> pushed = value_at(position, {x86::rbp, interpreted_frame::method, true});
  const Method* method = pushed ? methods_.at(*pushed, position.time) : nullptr;
  const u32 meaning = method != nullptr ? meaning_of(*method, 0) : meaning_of_entry(position);
  return from_method(leave(position, way, meaning), position.time);
}

FrameWalker::Crossing FrameWalker::cross_interpreted_at(const Position& position, u64 frame) {
  const auto slot = [&](i64 offset) { return position.stack.read(frame + offset, sizeof(u64)); };
  const std::optional<u64> return_address = slot(8);
  const std::optional<u64> saved = slot(interpreted_frame::bytecode);
  if (!return_address || !saved) {
    const bool is_near = frame - position.stack.start < position.stack.bytes.size() + (1 << 20);
    return {is_near ? Outcome::cut_by_copy : Outcome::not_understood, interpreter_meaning_};
  }
  u32 meaning = Meanings::unknown;
  if (const Method* method = methods_.at(*slot(interpreted_frame::method), position.time)) {
    if (method->size != 0 && !method->holds(*saved)) {
      return {Outcome::not_understood, interpreter_meaning_};
    }
    const u64 present = position.is_return ? 0 : value_at(position, {x86::r13}).value_or(0);
    meaning = meaning_of(*method, (method->holds(present) ? present : *saved) - method->bytecodes);
  }
  return from_method(
      {Outcome::crossed, meaning, *return_address, *slot(interpreted_frame::sender), slot(0)},
      position.time);
}

// A blocked thread's rbp is not known unless some function has saved it. The frame is then the
// first that has a native method, a caller, and a stack pointer for that caller just above.
std::optional<u64> FrameWalker::find_interpreted_frame(const Position& position) {
  const u64 top = value_at(position, {x86::rsp}).value_or(0);
  for (u64 depth = interpreted_frame::fixed_size; depth < reach_of_frame_search; depth += 8) {
    const auto slot = [&](i64 offset) {
      return position.stack.read(top + depth + offset, sizeof(u64)).value_or(0);
    };
    if (!code_.holds(slot(8)) ||
        slot(interpreted_frame::sender) - (top + depth) >= reach_of_frame_search) {
      continue;
    }
    const Method* method = methods_.at(slot(interpreted_frame::method), position.time);
    return method != nullptr && method->size == 0 ? std::optional(top + depth) : std::nullopt;
  }
  return std::nullopt;
}

u32 FrameWalker::meaning_at(u64 address, bool is_return, u64 time) {
  if (is_interpreted(address)) return interpreter_meaning_;
  if (is_return && is_call_stub_return(address)) return Meanings::call_from_native;
  const std::shared_ptr<Blob> blob = code_.blob_at(address, time);
  if (!blob) return Meanings::unknown;
  // With no caller to show, a trampoline is part of the method that holds it.
  const bool is_in_trampoline = blob->compiled && blob->compiled->is_trampoline(address);
  return sites_.at(*blob, address, is_return || is_in_trampoline, time).meaning;
}

bool FrameWalker::hides_caller(u64 address) {
  return code_.holds(address) && !layout_.preserves_frame_pointer && !is_interpreted(address) &&
         !is_call_stub_return(address);
}

}  // namespace hotline::runtime::jvm
