// Heap and stack data has no symbol, but the pointer that reached it had a type. Debug information
// tells which variable a register holds, though in optimised code it mostly holds none. So the
// register is followed back to where its value came from, until a variable turns up:
//
//   mov  8(%rdi),%rax      rdi is `this`, a Pool*, whose member at 8 is a Slot*
//   add  %rdx,%rax         plus some index, in strides of 48
//   lock incq 16(%rax)     so this is the member at 16 of some Slot
//
// The way leads through arithmetic, loops, loads, spills to the stack, the results of calls, and
// from a function's arguments into its caller. Where it forks, all branches must agree.

#include "analysis/c2c/pointer_tracer.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "isa/x86/value_flow.h"

namespace hotline::analysis::c2c {
namespace {

using binary::Local;
using isa::x86::Combination;
using isa::x86::no_register;
using isa::x86::Register;
using isa::x86::Routine;
using isa::x86::Step;
using isa::x86::Sum;
using isa::x86::ValueFlow;
using Addresses = std::vector<TypedAddress>;

constexpr std::array<unsigned, isa::x86::register_count> dwarf_number{0, 2, 1,  3,  7,  6,  4,  5,
                                                                      8, 9, 10, 11, 12, 13, 14, 15};
constexpr int most_registers_followed = 256;
constexpr size_t longest_accessor = 64;
constexpr u64 minus_one = ~u64{0};

// From the value that is being traced to the accessed address. Both are as in TypedAddress.
struct Distance {
  Combination offset;
  Combination sampled;

  Distance plus(i64 constant) const { return {offset.plus(constant), sampled.plus(constant)}; }
  Distance plus(const Combination& unknown) const {
    return {Combination(offset).add(unknown), Combination(sampled).add(unknown)};
  }
  bool is_exact() const {
    return sampled.factors.empty() || sampled.factors.rbegin()->first <= TypedAddress::accessed;
  }
};

void append(Addresses& all, Addresses more) { std::ranges::move(more, std::back_inserter(all)); }

// The library's own variables say nothing to the user.
std::string user_name(const Local& local) {
  const std::string_view name = local.name;
  const bool is_hidden = local.is_library || name.starts_with("__") || name == "this" ||
                         name == "self" || name.starts_with('~');
  return is_hidden ? "" : std::string(name.starts_with('&') ? name.substr(1) : name);
}

// Where the pointers that are stored at `holders` point.
Addresses pointers_at(const Addresses& holders, const Distance& distance) {
  Addresses found;
  for (const TypedAddress& holder : holders) {
    const std::optional<Placement> placed = place(holder, {.size = sizeof(u64)}, nullptr);
    const std::optional<binary::Part> part = placed ? placed->part() : std::nullopt;
    const std::optional<binary::Pointee> pointee = part ? binary::pointee_of(*part) : std::nullopt;
    if (!pointee) continue;
    std::string name = holder.name;
    if (!name.empty() && placed->is_element) name += "[i]";
    if (!name.empty() || part->path.starts_with('.')) name += part->path;
    if (name.starts_with('.')) name.erase(0, 1);
    if (!part->owner.empty()) name = fmt::format("{}::{}", part->owner, part->member);
    found.push_back({pointee->type, distance.offset, distance.sampled, std::move(name),
                     !pointee->by_reference, pointee->is_array});
  }
  return found;
}

// Follows values within one function, and hands over to another tracer for its caller.
class Tracer {
 public:
  // Only the registers of the innermost function are sampled.
  Tracer(std::span<const Activation> chain, bool is_sampled, int& budget)
      : chain_(chain),
        routine_(*chain.front().routine),
        flow_(routine_),
        is_sampled_(is_sampled),
        budget_(budget) {}

  // `index` is of the step before which the value is wanted, here and below.
  Addresses value_of(const Sum& sum, size_t index, const Distance& distance) {
    const Distance from_sum = distance.plus(sum.displacement);
    Addresses found = variables_equal_to(sum, index, from_sum);
    const Distance from_base = with(from_sum, sum.index, sum.scale, index);
    if (sum.base == no_register) {
      const ElfAddress address(sum.displacement);
      append(found, global_at(address, index, from_base.plus(-sum.displacement)));
    } else if (sum.base != sum.index) {
      append(found, locals_around(sum.base, index, from_base));
      append(found, value_of(sum.base, index, from_base));
    }
    // Which of two added registers is the pointer only their types can tell.
    if (sum.index != no_register && sum.scale == 1 && sum.base != sum.index) {
      append(found, value_of(sum.index, index, with(from_sum, sum.base, 1, index)));
    }
    return found;
  }

 private:
  std::optional<Combination> sampled(Register which, size_t index) {
    return is_sampled_ ? flow_.as_seen_after(chain_.front().step, which, index) : std::nullopt;
  }

  // The distance with a multiple of a register added.
  Distance with(Distance distance, Register which, i32 scale, size_t index) {
    if (which == no_register) return distance;
    const Combination progression = flow_.progression_of(which, index);
    distance.offset.add(progression, static_cast<u64>(scale));
    distance.sampled.add(sampled(which, index).value_or(progression), static_cast<u64>(scale));
    return distance;
  }

  // If the register's own value was sampled, the distance from it is exact after all.
  Distance measured_from(Register which, size_t index, Distance distance) {
    const std::optional<Combination> value =
        distance.is_exact() ? std::nullopt : sampled(which, index);
    if (value)
      distance.sampled = Combination::of_symbol(TypedAddress::accessed).add(*value, minus_one);
    return distance;
  }

  Addresses value_of(Register which, size_t index, Distance distance) {
    if (which == isa::x86::rsp || --budget_ < 0) return {};
    distance = measured_from(which, index, distance);
    Addresses found = variables_in(which, index, Local::Place::in_register, distance);
    const ValueFlow::History history = flow_.history_of(which, index);
    distance = distance.plus(history.added);

    std::optional<Addresses> agreed;
    for (const ValueFlow::Origin& origin : history.origins) {
      Addresses earlier = value_from(origin, index, distance);
      agreed = agreed ? common_to(*std::move(agreed), earlier) : std::move(earlier);
      if (agreed->empty()) break;
    }
    append(found, agreed.value_or(Addresses()));
    return found;
  }

  Addresses value_from(const ValueFlow::Origin& origin, size_t user, const Distance& distance) {
    const size_t since = origin.step ? *origin.step + 1 : 0;
    Addresses found;
    if (since != user) {
      found = variables_in(origin.target, since, Local::Place::in_register, distance);
    }
    append(found, origin.step ? result_of(*origin.step, origin.target, distance)
                              : argument(origin.target, distance));
    return found;
  }

  Addresses common_to(Addresses some, const Addresses& others) {
    Addresses common;
    for (TypedAddress& address : some) {
      const auto other = std::ranges::find_if(others, [&](const TypedAddress& one) {
        return one.type == address.type && one.name == address.name;
      });
      if (other == others.end()) continue;
      flow_.widen(address.offset, other->offset);
      if (address.sampled != other->sampled) address.sampled = address.offset;
      common.push_back(std::move(address));
    }
    return common;
  }

  Addresses result_of(size_t index, Register which, const Distance& distance) {
    const Step& step = routine_[index];
    if (step.transfer == isa::x86::Transfer::call) {
      return which == isa::x86::rax && step.destination ? returned_by(index, distance)
                                                        : Addresses{};
    }
    if (step.added_to == which && step.memory->computable) {
      Addresses found = loaded_by(index, with(distance, which, 1, index));
      if (!found.empty()) return found;
      return value_of(which, index, distance.plus(flow_.unknown()));
    }
    if (step.target != which) return {};
    if (step.result) return value_of(*step.result, index, distance);
    return step.memory->computable ? loaded_by(index, distance) : Addresses{};
  }

  // Unoptimised code calls operator[] and its like, whose results are parts of their arguments.
  Addresses returned_by(size_t call, const Distance& distance) {
    const ElfAddress start = *routine_[call].destination;
    const binary::Type* type =
        variables() != nullptr ? variables()->result_of_function(start) : nullptr;
    Addresses found = type != nullptr ? pointers_at({{type}}, distance) : Addresses{};
    const std::shared_ptr<const Routine> callee = chain_.front().routine_at(start);
    if (!callee || callee->size() > longest_accessor || callee->flow().returns().size() != 1)
      return found;
    std::vector<Activation> deeper{{chain_.front().module, nullptr, callee,
                                    callee->flow().returns().front(), chain_.front().routine_at}};
    deeper.insert(deeper.end(), chain_.begin(), chain_.end());
    deeper[1].step = call;
    append(found, Tracer(deeper, false, budget_).value_of(isa::x86::rax, deeper[0].step, distance));
    return found;
  }

  Addresses loaded_by(size_t index, const Distance& distance) {
    const Sum& place = routine_[index].memory->address;
    // What registers say of the accessed address is of no use for the pointer's.
    const bool was_sampled = std::exchange(is_sampled_, false);
    Addresses found = pointers_at(value_of(place, index, {}), distance);
    is_sampled_ = was_sampled;
    append(found, spilled_to(place, index, distance));
    return found;
  }

  // What the function itself last stored in a slot of its frame.
  Addresses spilled_to(const Sum& slot, size_t index, const Distance& distance) {
    const bool in_frame = slot.base == isa::x86::rsp || slot.base == isa::x86::rbp;
    if (!in_frame || slot.index != no_register) return {};
    const Routine::Reach reach = routine_.last_before(index, [&slot](const Step& step) {
      return step.changes(slot.base) ||
             (step.memory && step.memory->writes && step.memory->address == slot);
    });
    if (reach.unknown || reach.entry || reach.steps.size() != 1) return {};
    const Register stored = routine_[reach.steps.front()].stored;
    return stored == no_register ? Addresses{} : value_of(stored, reach.steps.front(), distance);
  }

  Addresses argument(Register which, const Distance& distance) {
    Addresses found = variables_in(which, chain_.front().step, Local::Place::on_entry, distance);
    if (chain_.size() > 1 && is_called_directly()) {
      Tracer caller(chain_.subspan(1), false, budget_);
      append(found, caller.value_of(which, chain_[1].step, distance));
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

  static Addresses pointed_to_by(const Local& local, const Distance& distance) {
    const TypedAddress holder{local.type, {local.piece.offset}, {}, user_name(local)};
    return pointers_at({holder}, distance.plus(-local.displacement));
  }

  Addresses variables_in(Register which, size_t index, Local::Place place,
                         const Distance& distance) {
    Addresses found;
    for (const Local& local : locals(index)) {
      if (local.place == place && local.dwarf_register == dwarf_number[which] && local.scale == 0) {
        append(found, pointed_to_by(local, distance));
      }
    }
    return found;
  }

  // A pointer that is in no register may be described as the very sum that the code makes.
  Addresses variables_equal_to(const Sum& sum, size_t index, const Distance& distance) {
    Addresses found;
    if (sum.base == no_register || sum.index == no_register) return found;
    const std::pair registers(dwarf_number[sum.base], dwarf_number[sum.index]);
    for (const Local& local : locals(index)) {
      const bool is_same =
          std::pair(local.dwarf_register, local.dwarf_index) == registers ||
          (sum.scale == 1 && std::pair(local.dwarf_index, local.dwarf_register) == registers);
      if (local.place == Local::Place::in_register && local.scale == sum.scale && is_same) {
        append(found, pointed_to_by(local, distance));
      }
    }
    return found;
  }

  // The variables of the frame that the address may be in.
  Addresses locals_around(Register frame, size_t index, Distance distance) {
    Addresses found;
    for (const Local& local : locals(index)) {
      if (local.place != Local::Place::in_memory || local.dwarf_register != dwarf_number[frame] ||
          local.scale != 0) {
        continue;
      }
      distance = measured_from(frame, index, distance);
      const auto [offset, measured] =
          distance.plus(static_cast<i64>(local.piece.offset) - local.displacement);
      // Only a whole variable has its other bytes beside it, for an index to reach.
      if (local.piece.contains(offset.constant) &&
          (local.piece.size == local.type->size() || offset.factors.empty())) {
        found.push_back({local.type, offset, measured, user_name(local)});
      }
    }
    return found;
  }

  Addresses global_at(ElfAddress address, size_t index, const Distance& distance) {
    if (variables() == nullptr) return {};
    const binary::Module& module = *chain_.front().module;
    const binary::Symbol* symbol = module.variable_at(address);
    const binary::Type* type = symbol != nullptr
                                   ? variables()->global_at(symbol->start, routine_[index].address)
                                   : nullptr;
    if (type == nullptr) return {};
    const auto [offset, measured] = distance.plus(static_cast<i64>(address - symbol->start));
    return {{type, offset, measured, std::string(module.name_of(*symbol))}};
  }

  binary::Variables* variables() const { return chain_.front().variables; }

  std::span<const Local> locals(size_t index) const {
    if (variables() == nullptr || index >= routine_.size()) return {};
    return variables()->locals_at(routine_[index].address);
  }

  std::span<const Activation> chain_;
  const Routine& routine_;
  ValueFlow flow_;
  bool is_sampled_;
  int& budget_;
};

}  // namespace

std::vector<TypedAddress> trace_operand(std::span<const Activation> chain) {
  const Activation& access = chain.front();
  const std::optional<isa::x86::MemoryOperand>& memory = (*access.routine)[access.step].memory;
  if (!memory || !memory->computable) return {};
  int budget = most_registers_followed;
  return Tracer(chain, true, budget).value_of(memory->address, access.step, {});
}

std::vector<TypedAddress> trace_argument(std::span<const Activation> chain, Register argument) {
  int budget = most_registers_followed;
  return Tracer(chain, false, budget).value_of(Sum{.base = argument}, chain.front().step, {});
}

}  // namespace hotline::analysis::c2c
