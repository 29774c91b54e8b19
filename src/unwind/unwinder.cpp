#include "unwind/unwinder.h"

#include <algorithm>
#include <array>
#include <bit>

namespace hotline::unwind {
namespace {

using binary::ModuleKind;

// Past this the cache starts afresh, so that it stays within about 25 MB.
constexpr size_t max_cached_rules = 500'000;

RegisterFile registers_of(const Abi& abi, const records::Registers& sampled) {
  // Registers::operator[] would count the bits of the mask anew for each.
  std::array<u8, 64> places{};
  u8 next_place = 0;
  for (u64 rest = sampled.mask; rest != 0; rest &= rest - 1) {
    places[std::countr_zero(rest)] = next_place++;
  }

  RegisterFile registers;
  for (Register number = 0; number < abi.register_count(); ++number) {
    const u8 sampled_as = abi.sampled_as[number];
    if (sampled.empty() || (sampled.mask & bit_of(sampled_as)) == 0) continue;
    const u64 value = sampled.values[places[sampled_as]];
    registers.set(number, abi.word_size == 8 ? value : static_cast<u32>(value));
  }
  return registers;
}

// A signature takes the bits that addresses do not use. Recordings do not say how many those are
// (39 to 52, as the kernel was built), but the stack and the libraries lie near the top.
u64 address_mask(const Abi& abi, u64 stack_pointer, const process::AddressSpace& memory) {
  if (!abi.signs_pointers || memory.end() == ProcessAddress()) return ~u64{0};
  const u64 highest = stack_pointer | (memory.end().value - 1) | 1;
  return ~u64{0} >> std::countl_zero(highest);
}

}  // namespace

Ending Unwinder::unwind(const SampledState& state, const process::AddressSpace& memory,
                        std::vector<UnwoundFrame>& frames) {
  const Abi* abi = abi_of(machine_, state.registers);
  if (abi == nullptr) return Ending::unsupported_architecture;
  if (abi != abi_) switch_to(*abi);

  const RegisterFile registers = registers_of(*abi, state.registers);
  const std::optional<u64> stack_pointer = registers[abi->stack_pointer];
  if (!stack_pointer || !registers[abi->program_counter]) return Ending::implausible;
  FrameCursor cursor(*abi, registers, state.stack, state.kernel_chain,
                     address_mask(*abi, *stack_pointer, memory));
  return walk(cursor, memory, frames);
}

std::optional<bool> Unwinder::is_outermost(const CodePoint& point) {
  const Rule::Kind kind = cached_rule(point).kind;
  return kind == Rule::Kind::unknown ? std::nullopt : std::optional(kind == Rule::Kind::outermost);
}

std::optional<ProcessAddress> Unwinder::unsaved_return_address(
    const CodePoint& point, const records::Registers& registers,
    const process::AddressSpace& memory) {
  const Abi* abi = abi_of(machine_, registers);
  if (abi == nullptr || !abi->link_register) return std::nullopt;
  const std::optional<u64> link = registers[abi->sampled_as[*abi->link_register]];
  if (!link) return std::nullopt;
  const Rule& rule = cached_rule(point);
  const bool is_unsaved =
      rule.kind == Rule::Kind::exact && rule.return_column == abi->link_register &&
      std::ranges::count(rule.saved, rule.return_column, &SavedRegister::number) == 0 &&
      std::ranges::count(rule.computed, rule.return_column, &ComputedRegister::number) == 0;
  if (!is_unsaved) return std::nullopt;
  return ProcessAddress(*link & address_mask(*abi, 0, memory));
}

Ending Unwinder::walk(FrameCursor& cursor, const process::AddressSpace& memory,
                      std::vector<UnwoundFrame>& frames) {
  const process::Mapping* callee = nullptr;
  for (size_t depth = 0; depth < max_frames; ++depth) {
    const ProcessAddress address(cursor.address());
    const ProcessAddress code = address - (cursor.interrupted() ? 0 : 1);
    const process::Mapping* mapping =
        callee != nullptr && callee->contains(code) ? callee : memory.find(code);
    if (mapping == nullptr || !mapping->executable) {
      if (depth == 0) frames.push_back({address, memory.locate(address)});
      // Some runtimes mark the outermost frame with a null return address.
      return depth > 0 && address.value == 0 ? Ending::root : Ending::implausible;
    }

    UnwoundFrame& frame = frames.emplace_back();
    frame.address = address;
    frame.location = mapping->locate(address);
    frame.is_return = !cursor.interrupted();
    frame.is_jit = mapping->kind == ModuleKind::jit;
    const Rule& rule = rule_for(frame, *mapping, callee, memory);
    if (rule.kind == Rule::Kind::outermost) return Ending::root;
    if (rule.kind < Rule::Kind::outermost) return Ending::no_unwind_information;
    if (rule.is_signal) {
      frame.is_signal = true;
      frame.is_return = false;  // No call comes before it.
    }

    const Step step = cursor.step(rule);
    if (step == Step::past_copy) return Ending::end_of_copy;
    if (step == Step::stuck) return Ending::implausible;
    callee = mapping;
  }
  return Ending::too_deep;
}

const Rule& Unwinder::rule_for(const UnwoundFrame& frame, const process::Mapping& mapping,
                               const process::Mapping* callee,
                               const process::AddressSpace& memory) {
  if (frame.is_jit) return frame_pointer_rule_;
  const Rule& rule = cached_rule({frame.location.offset, frame.location.module, frame.is_return});
  if (rule.kind >= Rule::Kind::outermost) [[likely]] {
    return rule;
  }
  // The vdso of another machine cannot be read, but it calls nothing outside itself: whatever
  // returns into it from elsewhere is a signal handler.
  if (mapping.kind == ModuleKind::vdso && frame.is_return && callee != &mapping) {
    return signal_rule_;
  }
  // A JIT compiler's own stubs, such as V8's builtins, lie in its file and keep its conventions.
  if (rule.kind == Rule::Kind::undescribed && memory.has_had_jit_code()) return frame_pointer_rule_;
  return rule;
}

const Rule& Unwinder::cached_rule(const CodePoint& point) {
  if (const auto found = cache_.find(point); found != cache_.end()) return *found->second;
  if (cache_.size() == max_cached_rules) cache_.clear();
  const Rule& rule = rules_.find(point);
  cache_.emplace(point, &rule);
  return rule;
}

void Unwinder::switch_to(const Abi& abi) {
  abi_ = &abi;
  frame_pointer_rule_ = frame_pointer_rule(abi);
  signal_rule_ = signal_rule(abi);
}

}  // namespace hotline::unwind
