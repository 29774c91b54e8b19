// A function must undo its frame before it returns, so the instructions on the way say where the
// return address is. They are run on symbols rather than numbers:
//
//                     rsp        rbx
//   sampled here      rsp        rbx
//   add $24,%rsp      rsp + 24
//   pop %rbx          rsp + 32   [rsp + 24]
//   ret               so the CFA is rsp + 40, and rbx is saved at CFA - 16
//
// This needs no symbol table, and serves hand-written assembly as well as stripped programs that
// keep frame pointers.

#include "unwind/return_path.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/flat_map.h"
#include "isa/x86/step.h"

namespace hotline::unwind {
namespace {

namespace x86 = isa::x86;

constexpr size_t most_steps_to_a_return = 20'000;
constexpr u64 code_window_size = 1024;
constexpr u64 longest_x86_instruction = 15;
constexpr i64 largest_inferred_frame = i64{1} << 30;
constexpr std::array<Register, x86::register_count> dwarf_numbers{0, 2, 1,  3,  7,  6,  4,  5,
                                                                  8, 9, 10, 11, 12, 13, 14, 15};

// What a register held when the thread was sampled, plus an offset; or the word at that address.
struct Value {
  x86::Register base = x86::no_register;  // None if it is not known.
  i64 offset = 0;
  bool is_loaded = false;

  bool is_address() const { return base != x86::no_register && !is_loaded; }
  Value plus(i64 more) const {
    const bool fits = is_address() && std::max(more, offset) < largest_inferred_frame &&
                      std::min(more, offset) > -largest_inferred_frame;
    return fits ? Value{base, offset + more} : Value();
  }
  bool operator==(const Value&) const = default;
};

struct Path {
  ElfAddress next;
  std::array<Value, x86::register_count> registers;
  std::vector<std::pair<Value, Value>> stored;  // Addresses and what they were given.
  Value stack_at_call;                          // The stack pointer at the latest call.
  bool has_left_function = false;
  // The last thing that it did to the stack was to restore a register for its caller.
  bool has_left_frame = false;

  Value load(Value address) const {
    if (!address.is_address()) return {};
    for (const auto& [place, value] : stored) {
      if (place == address) return value;
    }
    return {address.base, address.offset, true};
  }

  void store(Value address, Value value) {
    if (!address.is_address()) return;
    std::erase_if(stored, [&](const auto& entry) { return entry.first == address; });
    stored.emplace_back(address, value);
  }

  Value value_of(x86::Register which) const {
    return which == x86::no_register ? Value() : registers[which];
  }
  Value value_of(const x86::Sum& sum) const {
    if (sum.index != x86::no_register || sum.in_image) return {};
    return sum.displacement == 0 ? value_of(sum.base) : value_of(sum.base).plus(sum.displacement);
  }

  void pop(x86::Register into) {
    const Value top = std::exchange(registers[x86::rsp], registers[x86::rsp].plus(8));
    if (into != x86::no_register) registers[into] = load(top);
    has_left_frame = into == x86::rbx || into == x86::rbp || (into >= x86::r12 && into <= x86::r15);
  }

  void run(const x86::Step& step) {
    Value& stack = registers[x86::rsp];
    if (step.changes(x86::rsp) || step.transfer == x86::Transfer::call) has_left_frame = false;
    if (step.stack_use == x86::StackUse::push) {
      store(stack.plus(-8), value_of(step.stacked));
      stack = stack.plus(-8);
    } else if (step.stack_use == x86::StackUse::pop) {
      pop(step.stacked);
    } else if (step.stack_use == x86::StackUse::leave) {
      stack = registers[x86::rbp];
      pop(x86::rbp);
    } else {
      if (step.transfer == x86::Transfer::call) stack_at_call = stack;
      move_data(step);
    }
  }

  void move_data(const x86::Step& step) {
    const Value address =
        step.memory && step.memory->computable ? value_of(step.memory->address) : Value();
    const Value result = step.result ? value_of(*step.result) : load(address);
    // Stores into objects are of no interest, and would only make paths slow to copy.
    const bool is_on_stack = address.base == x86::rsp || address.base == x86::rbp;
    if (step.memory && step.memory->writes && is_on_stack) store(address, value_of(step.stored));
    for (size_t which = 0; which < registers.size(); ++which) {
      if (step.changes(static_cast<x86::Register>(which))) registers[which] = {};
    }
    if (step.target != x86::no_register) registers[step.target] = result;
  }
};

// For a path that has come to a `ret` or a tail call.
std::optional<Rule> rule_at_return(const Path& path) {
  const Abi& abi = *abi_of(Architecture::x86_64);
  const Value top = path.registers[x86::rsp];
  if (!top.is_address() || path.load(top) != Value{top.base, top.offset, true}) return std::nullopt;
  const auto cfa = static_cast<i32>(top.offset + 8);
  // After a call that never returns, the path runs on into the next function. Stacks are aligned to
  // 16 bytes at calls, so that function's `ret` gives a CFA that is out of step.
  const Value call = path.stack_at_call;
  if (path.has_left_function && call.base == top.base && (cfa - call.offset) % 16 != 0) return {};
  if (top.base == x86::rsp && top.offset < 0) return std::nullopt;

  Rule rule = entry_rule(abi);
  rule.is_inferred = true;
  rule.cfa_register = dwarf_numbers[top.base];
  rule.cfa_offset = cfa;
  for (size_t which = 0; which < path.registers.size(); ++which) {
    const Register number = dwarf_numbers[which];
    const Value value = path.registers[which];
    if (!abi.preserves(number) || value == Value{static_cast<x86::Register>(which)}) continue;
    if (!value.is_loaded || value.base != top.base) {
      rule.computed.push_back({number, {}});
      continue;
    }
    const auto offset = static_cast<i32>(value.offset - cfa);
    rule.saved.push_back({number, offset});
    if (which == x86::rbp && top == Value{x86::rbp, 8} && offset == -16) rule.frame_record = offset;
  }
  return rule;
}

class ReturnSearch {
 public:
  ReturnSearch(const binary::ElfFile& file, const binary::Symbol* function)
      : file_(file), function_(function) {}

  // In a function with bounds, all its paths are followed, and must agree. That catches loops that
  // push. Compilers write no such thing, so elsewhere the first return will do.
  std::optional<Rule> run(Path start) {
    open_.push_back(std::move(start));
    while (!open_.empty() && !is_contradicted_ && !(found_ && function_ == nullptr)) {
      Path path = std::move(open_.back());
      open_.pop_back();
      follow(path);
    }
    return is_contradicted_ ? std::nullopt : found_;
  }

 private:
  void follow(Path& path) {
    while (visit(path)) {
      const std::optional<x86::Step> step = decode(path.next);
      if (!step || step->stack_use >= x86::StackUse::trap) return;
      if (step->stack_use == x86::StackUse::ret) return take(rule_at_return(path));
      path.run(*step);
      path.next = path.next + step->length;
      if (step->transfer == x86::Transfer::jump) {
        // An indirect jump is a tail call after an epilogue, and otherwise may be a switch.
        if (!step->destination)
          return take(path.has_left_frame ? rule_at_return(path) : std::nullopt);
        path.next = *step->destination;
        continue;
      }
      if (step->transfer == x86::Transfer::branch && step->destination) {
        open_.emplace_back(path).next = *step->destination;
      }
      if (function_ != nullptr && path.next == function_->start + function_->size) {
        path.has_left_function = true;
      }
    }
  }

  // False if the path need not be followed from here.
  bool visit(const Path& path) {
    const Value stack = path.registers[x86::rsp];
    const auto [earlier, is_new] = visited_.try_emplace(path.next.value, stack);
    if (!is_new && function_ != nullptr && function_->contains(path.next) && stack.is_address() &&
        stack.base == earlier->second.base && stack != earlier->second) {
      is_contradicted_ = true;
    }
    return is_new && visited_.size() < most_steps_to_a_return;
  }

  void take(std::optional<Rule> rule) {
    if (!rule) return;
    if (!found_) found_ = rule;
    is_contradicted_ |=
        rule->cfa_register == found_->cfa_register && rule->cfa_offset != found_->cfa_offset;
  }

  std::optional<x86::Step> decode(ElfAddress address) {
    if (address - window_start_ >= window_.size() ||
        window_.size() - (address - window_start_) < longest_x86_instruction) {
      const Lookup<ByteBuffer> code = file_.read_loaded(address, code_window_size);
      if (!code) return std::nullopt;
      window_ = *code;
      window_start_ = address;
    }
    return x86::decode_step(Bytes(window_).subspan(address - window_start_), address);
  }

  const binary::ElfFile& file_;
  const binary::Symbol* function_;
  ElfAddress window_start_;
  ByteBuffer window_;
  std::vector<Path> open_;
  FlatMap<u64, Value> visited_;  // The stack pointer at each address.
  std::optional<Rule> found_;
  bool is_contradicted_ = false;
};

}  // namespace

std::optional<Rule> rule_from_return_path(const binary::ElfFile& file, ElfAddress next,
                                          bool is_return, const binary::Symbol* function) {
  Path start{.next = next, .has_left_function = function == nullptr || !function->contains(next)};
  for (size_t which = 0; which < start.registers.size(); ++which) {
    start.registers[which] = {static_cast<x86::Register>(which)};
  }
  if (is_return) start.stack_at_call = {x86::rsp};
  return ReturnSearch(file, function).run(std::move(start));
}

}  // namespace hotline::unwind
