// Heap and stack data has no symbol, but the pointer that reached it had a type. Debug information
// tells which variable a register holds, though in optimised code it mostly holds none. So the
// register is followed back to where its value came from, until a variable turns up:
//
//   mov  8(%rdi),%rax      rdi is `this`, a Pool*, whose member at 8 is a Slot*
//   add  %rdx,%rax         plus some index
//   lock incq 16(%rax)     so this is the member at 16 of some Slot
//
// The way leads through arithmetic, loads, spills to the stack, the results of calls, and from a
// function's arguments into its caller. It ends wherever a value may have come from two places.

#include "analysis/c2c/pointer_tracer.h"

#include <array>

#include <fmt/format.h>

namespace hotline::analysis::c2c {
namespace {

using binary::Local;
using isa::x86::no_register;
using isa::x86::Register;
using isa::x86::Routine;
using isa::x86::Step;
using isa::x86::Sum;
using Addresses = std::vector<TypedAddress>;

constexpr std::array<unsigned, isa::x86::register_count> dwarf_number{0, 2, 1,  3,  7,  6,  4,  5,
                                                                      8, 9, 10, 11, 12, 13, 14, 15};
constexpr int most_registers_followed = 64;

void append_moved(Addresses& all, Addresses more, i64 distance = 0, bool any_element = false) {
  for (TypedAddress& address : more) {
    address.offset = static_cast<i64>(static_cast<u64>(address.offset) + distance);
    address.any_element = address.any_element || any_element;
    all.push_back(std::move(address));
  }
}

// The library's own variables say nothing to the user.
std::string user_name(std::string_view name) {
  return name.starts_with("__") || name == "this" || name == "self" ? "" : std::string(name);
}

// Where the pointer that is stored at `holder` points.
std::optional<TypedAddress> load_pointer(const TypedAddress& holder) {
  if (holder.offset < 0) return std::nullopt;
  const std::optional<binary::Pointee> pointee = holder.type.pointee_at(holder.offset);
  const std::optional<binary::Part> part = holder.type.part_at(holder.offset, holder.any_element);
  if (!pointee || !part) return std::nullopt;
  std::string name = holder.name + part->path;
  if (!part->owner.empty()) {
    name = fmt::format("{}::{}", part->owner, part->member);
  } else if (name.starts_with('.')) {
    name.erase(0, 1);
  }
  return TypedAddress{pointee->type, 0, std::move(name), !pointee->by_reference};
}

bool steps_itself(const Step& step, Register which) {
  return step.result && step.target == which && step.result->base == which &&
         step.result->index == no_register;
}

bool is_only_source(const Routine::Reach& reach) {
  return !reach.unknown && reach.steps.size() + (reach.entry ? 1 : 0) == 1;
}

// Follows values within one function, and hands over to another tracer for its caller.
class Tracer {
 public:
  Tracer(std::span<const Activation> chain, int& budget)
      : chain_(chain), routine_(*chain.front().routine), budget_(budget) {}

  // `index` is of the step before which the value is wanted, here and below.
  Addresses value_of(const Sum& sum, size_t index) {
    const bool indexed = sum.index != no_register;
    Addresses found;
    if (sum.base == no_register) {
      append_moved(found, global_at(ElfAddress(sum.displacement), index), 0, indexed);
    } else {
      append_moved(found, local_at(sum, index), 0, indexed);
      append_moved(found, value_of(sum.base, index), sum.displacement, indexed);
    }
    // Which of two added registers is the pointer only their types can tell.
    if (indexed && sum.scale == 1 && found.empty()) {
      append_moved(found, value_of(sum.index, index), sum.displacement, true);
    }
    return found;
  }

 private:
  Addresses value_of(Register which, size_t index) {
    if (which == isa::x86::rsp || --budget_ < 0) return {};
    Addresses found = variables_in(which, index, Local::Place::in_register);
    Routine::Reach reach =
        routine_.last_before(index, [which](const Step& step) { return step.changes(which); });
    const bool walks_an_array = !is_only_source(reach);
    if (walks_an_array) {
      reach = routine_.last_before(index, [which](const Step& step) {
        return step.changes(which) && !steps_itself(step, which);
      });
    }
    if (!is_only_source(reach)) return found;

    const size_t since = reach.entry ? 0 : reach.steps.front() + 1;
    Addresses earlier;
    if (since != index) earlier = variables_in(which, since, Local::Place::in_register);
    append_moved(earlier, reach.entry ? argument(which) : result_of(since - 1, which));
    append_moved(found, std::move(earlier), 0, walks_an_array);
    return found;
  }

  Addresses result_of(size_t index, Register which) {
    const Step& step = routine_[index];
    if (step.transfer == isa::x86::Transfer::call) {
      const bool known = which == isa::x86::rax && step.destination && variables() != nullptr;
      const auto type = known ? variables()->result_of_function(*step.destination) : std::nullopt;
      return type ? pointers_at({{*type}}) : Addresses{};
    }
    if (step.added_to == which && step.memory->computable) {
      Addresses found;
      append_moved(found, pointers_at(value_of(step.memory->address, index)), 0, true);
      if (found.empty()) append_moved(found, value_of(which, index), 0, true);
      return found;
    }
    if (step.target != which) return {};
    if (step.result) return value_of(*step.result, index);
    if (!step.memory->computable) return {};
    Addresses found = pointers_at(value_of(step.memory->address, index));
    append_moved(found, spilled_to(step.memory->address, index));
    return found;
  }

  // What the function itself last stored in a slot of its frame.
  Addresses spilled_to(const Sum& slot, size_t index) {
    const bool in_frame = slot.base == isa::x86::rsp || slot.base == isa::x86::rbp;
    if (!in_frame || slot.index != no_register) return {};
    const Routine::Reach reach = routine_.last_before(index, [&slot](const Step& step) {
      return step.changes(slot.base) ||
             (step.memory && step.memory->writes && step.memory->address == slot);
    });
    if (!is_only_source(reach) || reach.entry) return {};
    const Register stored = routine_[reach.steps.front()].stored;
    return stored == no_register ? Addresses{} : value_of(stored, reach.steps.front());
  }

  Addresses argument(Register which) {
    Addresses found = variables_in(which, chain_.front().step, Local::Place::on_entry);
    if (chain_.size() > 1 && is_called_directly()) {
      append_moved(found, Tracer(chain_.subspan(1), budget_).value_of(which, chain_[1].step));
    }
    return found;
  }

  // A function that made a tail call is missing from the chain, and may have changed the arguments.
  bool is_called_directly() const {
    const Activation& caller = chain_[1];
    const std::optional<ElfAddress> target = (*caller.routine)[caller.step].destination;
    if (caller.module == chain_.front().module) return target == routine_[0].address;
    const binary::Symbol* stub = target ? caller.module->function_at(*target) : nullptr;
    return stub == nullptr || caller.module->name_of(*stub).ends_with("@plt");
  }

  Addresses variables_in(Register which, size_t index, Local::Place place) {
    Addresses found;
    for (const Local& local : locals(index)) {
      if (local.place != place || local.dwarf_register != dwarf_number[which]) continue;
      const TypedAddress holder{local.type, static_cast<i64>(local.piece_offset),
                                user_name(local.name)};
      append_moved(found, pointers_at({holder}), -local.displacement);
    }
    return found;
  }

  Addresses local_at(const Sum& sum, size_t index) {
    Addresses found;
    for (const Local& local : locals(index)) {
      if (local.place != Local::Place::in_memory ||
          local.dwarf_register != dwarf_number[sum.base]) {
        continue;
      }
      const u64 offset = static_cast<u64>(sum.displacement) - local.displacement;
      if (offset < local.type.size().value_or(0)) {
        found.push_back({local.type, static_cast<i64>(offset), user_name(local.name)});
      }
    }
    return found;
  }

  Addresses global_at(ElfAddress address, size_t index) {
    if (variables() == nullptr) return {};
    const binary::Module& module = *chain_.front().module;
    const binary::Symbol* symbol = module.variable_at(address);
    if (symbol == nullptr) return {};
    const std::optional<binary::Type> type =
        variables()->global_at(symbol->start, routine_[index].address);
    if (!type) return {};
    return {
        {*type, static_cast<i64>(address - symbol->start), std::string(module.name_of(*symbol))}};
  }

  static Addresses pointers_at(const Addresses& holders) {
    Addresses found;
    for (const TypedAddress& holder : holders) {
      if (std::optional<TypedAddress> target = load_pointer(holder)) found.push_back(*target);
    }
    return found;
  }

  binary::Variables* variables() const { return chain_.front().variables; }

  std::vector<Local> locals(size_t index) const {
    if (variables() == nullptr || index >= routine_.size()) return {};
    return variables()->locals_at(routine_[index].address);
  }

  std::span<const Activation> chain_;
  const Routine& routine_;
  int& budget_;
};

}  // namespace

std::vector<TypedAddress> trace_operand(std::span<const Activation> chain) {
  const Activation& access = chain.front();
  const std::optional<isa::x86::MemoryOperand>& memory = (*access.routine)[access.step].memory;
  if (!memory || !memory->computable) return {};
  int budget = most_registers_followed;
  return Tracer(chain, budget).value_of(memory->address, access.step);
}

}  // namespace hotline::analysis::c2c
