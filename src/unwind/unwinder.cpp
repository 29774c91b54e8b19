#include "unwind/unwinder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace hotline::unwind {
namespace {

using binary::ModuleKind;
using Outcome = GeneratedCode::Outcome;

// Past this the cache starts afresh, so that it stays within about 50 MB.
constexpr size_t max_cached_rules = 500'000;

// In these, the callee of the innermost frame has no rule.
Ending ending_outside_code(ProcessAddress address, const Site& callee) {
  if (callee.rule == nullptr) return Ending::implausible;
  // Some runtimes mark the outermost frame with a null return address.
  if (address.value == 0) return Ending::root;
  return callee.rule->is_inferred ? Ending::no_unwind_information : Ending::implausible;
}

// A return address that follows no call is believed only if the callee's rule is certain.
std::optional<Ending> ending_at_false_caller(const Site& caller, const Site& callee) {
  if (caller.follows_call || caller.rule->is_signal || callee.rule == nullptr) return std::nullopt;
  if (callee.rule->is_inferred) return Ending::no_unwind_information;
  if (caller.rule->is_planted && callee.rule->kind != Rule::Kind::exact) return Ending::implausible;
  return std::nullopt;
}

bool calls_directly(const Site& caller, const Site& callee) {
  return caller.called != ElfAddress() && caller.called == callee.function;
}

std::optional<Ending> ending_by_rule(const Rule& rule, const RegisterFile* registers,
                                     const Abi& abi) {
  if (rule.kind == Rule::Kind::outermost) return Ending::root;
  if (rule.kind < Rule::Kind::outermost) return Ending::no_unwind_information;
  // Go clears the frame pointer where the goroutine may go on without this thread.
  if (rule.switches_stacks && registers != nullptr && (*registers)[abi.frame_pointer] == 0U) {
    return Ending::root;
  }
  return std::nullopt;
}

Ending ending_of_step(Step failure, const Rule& rule, bool has_switched_stacks,
                      const RegisterFile* registers) {
  if (rule.switches_stacks) return Ending::other_stack;
  if (has_switched_stacks && registers == nullptr) return Ending::end_of_kernel_chain;
  return failure == Step::past_copy ? Ending::end_of_copy : Ending::implausible;
}

std::optional<GeneratedCode::Crossing> crossing_at(const FrameCursor& cursor,
                                                   const process::Mapping& mapping,
                                                   const WalkOptions& options) {
  if (options.generated == nullptr || mapping.kind != ModuleKind::jit) return std::nullopt;
  // The kernel's chain has no more than addresses, and passes over some frames without a trace.
  if (cursor.registers() == nullptr) return GeneratedCode::Crossing{Outcome::cut_by_copy};
  const GeneratedCode::Crossing crossing = options.generated->cross(
      {cursor.address(), !cursor.interrupted(), *cursor.registers(), cursor.stack(), options.time});
  return crossing.outcome != Outcome::not_generated ? std::optional(crossing) : std::nullopt;
}

std::optional<Ending> leave_generated(const GeneratedCode::Crossing& crossing,
                                      FrameCursor& cursor) {
  if (crossing.outcome == Outcome::callers_on_heap) return Ending::callers_on_heap;
  if (crossing.outcome == Outcome::past_copy || crossing.outcome == Outcome::cut_by_copy) {
    return Ending::end_of_copy;
  }
  const bool has_moved =
      crossing.outcome == Outcome::crossed &&
      cursor.move_to(crossing.return_address, crossing.stack_pointer, crossing.frame_pointer);
  return has_moved ? std::nullopt : std::optional(Ending::generated_code);
}

// They are those of the last of `count` frames.
void keep_registers(const RegisterFile* registers, size_t count, const WalkOptions& options) {
  if (options.registers == nullptr || registers == nullptr) return;
  options.registers->resize(count - 1);
  options.registers->push_back(*registers);
}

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
                        std::vector<UnwoundFrame>& frames, const WalkOptions& options) {
  const Abi* abi = abi_of(machine_, state.registers);
  if (abi == nullptr) return Ending::unsupported_architecture;
  if (abi != abi_) switch_to(*abi);

  const RegisterFile registers = registers_of(*abi, state.registers);
  const std::optional<u64> stack_pointer = registers[abi->stack_pointer];
  if (!stack_pointer || !registers[abi->program_counter]) return Ending::implausible;
  FrameCursor cursor(*abi, registers, state.stack, state.kernel_chain,
                     address_mask(*abi, *stack_pointer, memory), true);
  return walk(cursor, memory, frames, options);
}

Ending Unwinder::unwind_from(const RegisterFile& registers, Bytes stack,
                             const process::AddressSpace& memory, std::vector<UnwoundFrame>& frames,
                             const WalkOptions& options) {
  const u64 mask = address_mask(*abi_, registers[abi_->stack_pointer].value_or(0), memory);
  FrameCursor cursor(*abi_, registers, stack, {}, mask, false);
  return walk(cursor, memory, frames, options);
}

std::optional<bool> Unwinder::is_outermost(const CodePoint& point) {
  const Rule::Kind kind = cached_site(point).rule->kind;
  return kind == Rule::Kind::unknown ? std::nullopt : std::optional(kind == Rule::Kind::outermost);
}

std::optional<ProcessAddress> Unwinder::unsaved_return_address(
    const CodePoint& point, const records::Registers& registers,
    const process::AddressSpace& memory) {
  const Abi* abi = abi_of(machine_, registers);
  if (abi == nullptr || !abi->link_register) return std::nullopt;
  const std::optional<u64> link = registers[abi->sampled_as[*abi->link_register]];
  if (!link) return std::nullopt;
  const Rule& rule = *cached_site(point).rule;
  const bool is_unsaved =
      rule.kind == Rule::Kind::exact && rule.return_column == abi->link_register &&
      std::ranges::count(rule.saved, rule.return_column, &SavedRegister::number) == 0 &&
      std::ranges::count(rule.computed, rule.return_column, &ComputedRegister::number) == 0;
  if (!is_unsaved) return std::nullopt;
  return ProcessAddress(*link & address_mask(*abi, 0, memory));
}

Ending Unwinder::walk(FrameCursor& cursor, const process::AddressSpace& memory,
                      std::vector<UnwoundFrame>& frames, const WalkOptions& options) {
  drop_caches_if_outdated();
  const size_t first = frames.size();
  Callee callee;
  bool has_switched_stacks = false;
  while (frames.size() - first < max_frames) {
    const ProcessAddress address(cursor.address());
    const bool is_return = !cursor.interrupted();
    const ProcessAddress code = address - static_cast<u64>(is_return);
    const bool is_first = callee.mapping == nullptr;
    const process::Mapping* mapping =
        !is_first && callee.mapping->contains(code) ? callee.mapping : memory.find(code);
    if (mapping == nullptr || !mapping->executable) {
      if (is_first) frames.push_back({address, memory.locate(address)});
      return ending_outside_code(address, callee.site);
    }

    const binary::Location place = mapping->locate(address);
    const CodePoint point{place.offset, place.module, is_return};
    if (const auto crossing = crossing_at(cursor, *mapping, options)) [[unlikely]] {
      if (const auto ending = take_generated(*crossing, place, cursor, frames, first, options))
        return *ending;
      callee = {mapping, point, {&generated_rule_}};
      continue;
    }
    Site site = site_for(point, *mapping, callee, memory);
    site.rule = rule_in_place_of(*site.rule, point, *mapping, cursor, memory);
    const Rule& rule = *site.rule;
    if (const auto ending = ending_at_false_caller(site, callee.site)) return *ending;

    // No call comes before a signal's trampoline. A planted address is itself in its function.
    const auto shift = static_cast<u64>(rule.is_planted);
    UnwoundFrame& frame = frames.emplace_back();
    frame.address = address + shift;
    frame.location = {place.module, place.offset + shift};
    frame.is_return = is_return && !rule.is_signal;
    frame.is_signal = rule.is_signal;
    frame.is_jit = mapping->kind == ModuleKind::jit;
    frame.calls_callee_directly = calls_directly(site, callee.site);
    const RegisterFile* registers = cursor.registers();
    if (options.identifies_frames && registers != nullptr) identify(frame, site, *registers);
    if (site.called != callee.site.function && options.restores_tail_calls) [[unlikely]] {
      restore_missing_frames(site, callee, frames);
    }
    keep_registers(registers, frames.size() - first, options);
    if (const auto ending = ending_by_rule(rule, registers, *abi_)) return *ending;

    const Step step = step_out(cursor, point, rule);
    if (step != Step::moved) return ending_of_step(step, rule, has_switched_stacks, registers);
    has_switched_stacks |= rule.switches_stacks;
    callee = {mapping, point, site,
              rule.skips_caller && (rule.switches_stacks || registers == nullptr)};
  }
  return Ending::too_deep;
}

std::optional<Ending> Unwinder::take_generated(const GeneratedCode::Crossing& crossing,
                                               binary::Location place, FrameCursor& cursor,
                                               std::vector<UnwoundFrame>& frames, size_t first,
                                               const WalkOptions& options) const {
  if (crossing.outcome == Outcome::cut_by_copy && frames.size() > first) return Ending::end_of_copy;
  frames.push_back({.address = ProcessAddress(cursor.address()),
                    .location = place,
                    .is_return = !cursor.interrupted(),
                    .is_jit = true,
                    .meaning = crossing.meaning});
  if (options.identifies_frames) identify(frames.back(), {}, *cursor.registers());
  keep_registers(cursor.registers(), frames.size() - first, options);
  return leave_generated(crossing, cursor);
}

// /proc gives a blocked thread's stack pointer and no other register.
Step Unwinder::step_out(FrameCursor& cursor, const CodePoint& point, const Rule& rule) {
  const Step step = cursor.step(rule);
  if (step != Step::stuck || !cursor.lacks_frame_pointer_for(rule) ||
      abi_->architecture != Architecture::x86_64)
    return step;
  if (frame_depths_.size() == max_cached_rules) frame_depths_.clear();
  const auto [entry, is_new] = frame_depths_.try_emplace(point);
  if (is_new) entry->second = rules_.frame_depth(point);
  if (!entry->second) return step;
  cursor.place_frame_pointer(rule, *entry->second);
  return cursor.step(rule);
}

void Unwinder::identify(UnwoundFrame& frame, const Site& site,
                        const RegisterFile& registers) const {
  frame.stack_pointer = registers[abi_->stack_pointer].value_or(0);
  u64 digest = hash_of(frame.meaning, frame.address.value, frame.stack_pointer);
  for (u64 rest = abi_->callee_saved; rest != 0; rest &= rest - 1) {
    digest = hash_of(std::rotl(digest, 29), registers[std::countr_zero(rest)].value_or(0));
  }
  frame.identity = digest;
  if (site.function == ElfAddress()) return;
  frame.activation = hash_of(frame.location.module, site.function.value, frame.stack_pointer);
}

// The caller is the last of `frames`, and the missing ones go before it.
void Unwinder::restore_missing_frames(const Site& caller, const Callee& callee,
                                      std::vector<UnwoundFrame>& frames) {
  if (caller.called == ElfAddress() || callee.site.function == ElfAddress()) return;
  const UnwoundFrame outer = frames.back();
  if (missing_frames_.size() == max_cached_rules) missing_frames_.clear();
  const auto [entry, is_new] =
      missing_frames_.try_emplace({static_cast<u64>(outer.location.module), caller.called.value,
                                   static_cast<u64>(callee.point.module),
                                   callee.site.function.value * 2 + callee.skipped_caller});
  if (is_new) {
    entry->second =
        callee.skipped_caller
            ? rules_.skipped_caller(outer.location.module, caller, callee.site)
            : rules_.tail_callers(outer.location.module, caller, callee.point.module, callee.site);
  }
  for (const FileOffset offset : entry->second) {
    UnwoundFrame& restored = frames.back();
    restored.address = outer.address + (offset - outer.location.offset);
    restored.location.offset = offset;
    restored.identity = outer.identity == 0 ? 0 : hash_of(outer.identity, offset.value);
    frames.push_back(outer);
  }
}

Site Unwinder::site_for(const CodePoint& point, const process::Mapping& mapping,
                        const Callee& callee, const process::AddressSpace& memory) {
  if (mapping.kind == ModuleKind::jit) {
    if (!point.is_return || callee.mapping == nullptr || callee.mapping->kind == ModuleKind::jit ||
        abi_->architecture != Architecture::x86_64) {
      return {&frame_pointer_rule_};
    }
    const auto [entry, is_new] = evaluates_python_.try_emplace(callee.point);
    if (is_new) entry->second = rules_.evaluates_python(callee.point);
    return {entry->second ? &python_trampoline_rule_ : &frame_pointer_rule_};
  }
  const Site& site = cached_site(point);
  if (site.rule->kind >= Rule::Kind::outermost) [[likely]] {
    return site;
  }
  // The vdso of another machine cannot be read, but it calls nothing outside itself: whatever
  // returns into it from elsewhere is a signal handler.
  if (mapping.kind == ModuleKind::vdso && point.is_return && callee.mapping != &mapping) {
    return {&signal_rule_};
  }
  // A JIT compiler's own stubs, such as V8's builtins, lie in its file and keep its conventions.
  if (site.rule->kind == Rule::Kind::undescribed && memory.has_had_jit_code()) {
    return {&frame_pointer_rule_};
  }
  return site;
}

// Following the frame pointer from generated code that has not set it would skip the caller.
const Rule* Unwinder::rule_in_place_of(const Rule& usual, const CodePoint& point,
                                       const process::Mapping& mapping, const FrameCursor& cursor,
                                       const process::AddressSpace& memory) {
  const bool is_guess =
      usual.kind == Rule::Kind::frame_pointer || usual.kind == Rule::Kind::unknown;
  if (!is_guess || point.is_return || !memory.has_had_jit_code() ||
      abi_->architecture != Architecture::x86_64) {
    return &usual;
  }
  if (unset_frames_.size() == max_cached_rules) unset_frames_.clear();
  const auto [entry, is_new] = unset_frames_.try_emplace(point);
  // JIT code is replaced.
  if (is_new || mapping.kind == ModuleKind::jit) {
    const std::optional<Rule> rule = rules_.unset_frame(point);
    entry->second = rule ? &*unset_frame_rules_.insert(*rule).first : nullptr;
  }
  if (entry->second == nullptr) return &usual;
  FrameCursor trial = cursor;
  if (trial.step(*entry->second) != Step::moved) return &usual;
  const process::Mapping* caller = memory.find(ProcessAddress(trial.address()));
  return caller != nullptr && caller->executable ? entry->second : &usual;
}

void Unwinder::drop_caches_if_outdated() {
  if (std::exchange(edition_, rules_.edition()) == rules_.edition()) return;
  cache_.clear();
  frame_depths_.clear();
  unset_frames_.clear();
  evaluates_python_.clear();
  missing_frames_.clear();
}

void Unwinder::share_sites() {
  drop_caches_if_outdated();
  if (!cache_.empty()) rules_.share(std::exchange(cache_, {}));
}

const Site& Unwinder::cached_site(const CodePoint& point) {
  const RuleBook::Sites& shared = rules_.shared_sites();
  if (const auto found = shared.find(point); found != shared.end()) return found->second;
  if (const auto found = cache_.find(point); found != cache_.end()) return found->second;
  if (cache_.size() == max_cached_rules) cache_.clear();
  return cache_.emplace(point, rules_.find(point)).first->second;
}

void Unwinder::switch_to(const Abi& abi) {
  abi_ = &abi;
  frame_pointer_rule_ = frame_pointer_rule(abi);
  signal_rule_ = signal_rule(abi);
  // With -X perf, CPython calls each function through a stub that takes one word of stack. Before
  // 3.14 that word is no frame record.
  python_trampoline_rule_ = fixed_size_rule(abi, abi.word_size);
  python_trampoline_rule_.is_inferred = true;
  generated_rule_.is_inferred = true;
}

}  // namespace hotline::unwind
