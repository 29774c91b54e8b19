// An interrupt waits for the instruction that is holding the processor up, so a timer sample lands
// just after a slow access. The registers are sampled with it, and give the address:
//
//   lock addq $1,8(%rdi)    <- waited for the line: 8 bytes at rdi + 8, read and written
//   sub  $1,%rax            <- sampled
//
// Three things complicate that. A compare retires together with its branch, so the sample lands
// wherever the branch led. A jump target has several instructions before it, and the registers rule
// out only some. And where the instruction before touches no memory, the sampled one is taken: a
// store that finds the store buffer full stalls before it runs.

#include "sharing/access_finder.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace hotline::sharing {
namespace {

using isa::x86::Routine;
using isa::x86::Step;
using isa::x86::Transfer;

// The kernel's numbers for the registers, from x86's asm/perf_regs.h.
constexpr std::array<u8, isa::x86::register_count> sampled_number{0,  2,  3,  1,  7,  6,  4,  5,
                                                                  16, 17, 18, 19, 20, 21, 22, 23};
constexpr unsigned flags_number = 9;
constexpr u64 general_register_mask = 0xff00ff;

constexpr size_t most_places_remembered = 1 << 18;

// Whether the load at `index` begins a load, change and store of the same bytes.
bool is_stored_back(const Routine& routine, size_t index) {
  constexpr size_t reach = 4;
  const isa::x86::Sum& address = routine[index].memory->address;
  for (size_t next = index + 1; next < routine.size() && next <= index + reach; ++next) {
    const Step& last = routine[next - 1];
    if (last.transfer != Transfer::none) return false;
    if (last.changes(address.base) || last.changes(address.index)) return false;
    const std::optional<isa::x86::MemoryOperand>& memory = routine[next].memory;
    if (memory && memory->writes && memory->computable && memory->address == address) return true;
  }
  return false;
}

// What the straight code around an access does through the same registers.
Vicinity vicinity_of(const Routine& routine, size_t index) {
  constexpr size_t reach = 24;
  const isa::x86::Sum& own = routine[index].memory->address;
  Vicinity vicinity;
  const auto note = [&](const Step& step) {
    if (!step.memory || !step.memory->computable) return;
    isa::x86::Sum other = step.memory->address;
    const i64 distance = std::exchange(other.displacement, own.displacement) - own.displacement;
    if (other == own) vicinity.add(distance, step.memory->size, step.memory->writes);
  };
  const auto ends_search = [&](const Step& step) {
    return step.changes(own.base) || step.changes(own.index) ||
           (step.transfer != Transfer::none && step.transfer != Transfer::branch);
  };
  for (size_t next = index; next < std::min(routine.size(), index + reach); ++next) {
    note(routine[next]);
    if (ends_search(routine[next])) break;
  }
  for (size_t back = 1; back <= std::min(index, reach) && !ends_search(routine[index - back]);
       ++back) {
    note(routine[index - back]);
  }
  return vicinity;
}

bool starts_in_constants(const isa::x86::Sum& address, const profile::Sample& sample) {
  ProcessAddress table(address.displacement);
  if (address.base != isa::x86::no_register) {
    table = table + sample.fields.user_registers[sampled_number[address.base]].value_or(0);
  }
  const process::Mapping* mapping = sample.thread.process->memory.find(table);
  return mapping != nullptr && mapping->is_constant;
}

bool is_plausible_address(u64 address) { return address >> 16 != 0 && address >> 56 == 0; }

std::optional<u64> value_in_stack_copy(const records::SampleRecord& fields, u64 address, u8 size) {
  const u64 offset = address - fields.user_registers[sampled_number[isa::x86::rsp]].value_or(0);
  if (offset >= fields.user_stack.size() || fields.user_stack.size() - offset < size) return {};
  u64 value = 0;
  std::memcpy(&value, &fields.user_stack[offset], size);
  return value;
}

}  // namespace

bool is_timer_event(const records::Event& event) {
  return event.is_clock() && has_general_registers(event) && event.has(PERF_SAMPLE_CPU) &&
         event.has(PERF_SAMPLE_TIME);
}

bool is_near_stack_pointer(const profile::Sample& sample, ProcessAddress address) {
  constexpr u64 red_zone = 128;
  constexpr u64 usual_frame = 1024;
  const u64 stack_pointer = sample.fields.user_registers[sampled_number[isa::x86::rsp]].value_or(0);
  return address.value - (stack_pointer - red_zone) < usual_frame;
}

Witness witness_of(const profile::Sample& sample, const Finding& finding) {
  Witness witness{.address = finding.address};
  for (size_t which = 0; which < witness.registers.size(); ++which) {
    witness.registers[which] = sample.fields.user_registers[sampled_number[which]].value_or(0);
  }
  return witness;
}

bool has_general_registers(const records::Event& event) {
  return event.has(PERF_SAMPLE_REGS_USER) &&
         (event.attr.sample_regs_user & general_register_mask) == general_register_mask;
}

AccessFinder::Arrival AccessFinder::arrival_from(const Routine& routine, size_t from,
                                                 size_t sampled,
                                                 const isa::x86::RoutineAt& routine_at) {
  Arrival arrival{.loops_back = from >= sampled};
  const Step& last = routine[from];
  // After a call, the last instruction to run was the callee's.
  if (last.transfer == Transfer::call) return arrival;
  if (last.condition) {
    const bool taken = last.destination == routine[sampled].address;
    arrival.condition = taken ? *last.condition : *last.condition ^ 1;
  }
  const size_t accessing = routine.flow().awaited(from);
  const Step& step = routine[accessing];
  if (!step.memory) return arrival;
  arrival.has_access = true;
  arrival.distance = static_cast<i32>(step.address - routine[sampled].address);
  arrival.operand = *step.memory;
  arrival.operand.writes = step.memory->writes || is_stored_back(routine, accessing);
  arrival.formula = isa::x86::address_after(routine, accessing, routine_at);
  arrival.vicinity = vicinity_of(routine, accessing);
  arrival.keeps_base = step.memory->computable && step.memory->address.scale > 1 &&
                       !step.changes(step.memory->address.base);
  if (routine.flow().predecessors(sampled).size() > 1) {
    arrival.constants = isa::x86::constants_after(routine, from);
  }
  return arrival;
}

bool AccessFinder::is_possible(const Arrival& arrival, const records::Registers& registers) {
  if (arrival.condition) {
    const std::optional<u64> flags = registers[flags_number];
    if (flags && !isa::x86::condition_holds(*arrival.condition, *flags)) return false;
  }
  return std::ranges::all_of(arrival.constants, [&](const isa::x86::KnownValue& known) {
    return registers[sampled_number[known.holder]] == known.value;
  });
}

AccessFinder::Plan AccessFinder::make_plan(const profile::Frame& frame) {
  const std::optional<CodeAt> code = code_.read(frame.module, frame.offset);
  const std::optional<size_t> index =
      code ? code->routine->flow().starting_at(code->address) : std::nullopt;
  if (!index) return {};
  const Routine& routine = *code->routine;
  Plan plan{.readable = true, .address = code->address};
  const auto routine_at = [&](ElfAddress start) { return code_.routine_at(frame.module, start); };
  for (const size_t from : routine.flow().predecessors(*index)) {
    plan.arrivals.push_back(arrival_from(routine, from, *index, routine_at));
    if (from + 1 == *index) plan.above = plan.arrivals.back();
  }
  if (const std::optional<isa::x86::MemoryOperand>& memory = routine[*index].memory) {
    plan.own = {.has_access = true,
                .operand = *memory,
                .formula = isa::x86::address_before(routine, *index),
                .vicinity = vicinity_of(routine, *index)};
  }
  return plan;
}

AccessFinder::Plan& AccessFinder::plan_for(const profile::Frame& frame) {
  if (plans_.size() > most_places_remembered) plans_.clear();
  const auto [entry, added] = plans_.try_emplace(frame);
  if (added) entry->second = make_plan(frame);
  return entry->second;
}

// `derived` is the address that was worked out while the sample was recorded, or zero.
Finding AccessFinder::evaluate(const Plan& plan, const Arrival& arrival,
                               const profile::Sample& sample, ProcessAddress derived,
                               LiveWords* words) {
  if (!arrival.has_access) return {};
  Finding finding{.kind = Finding::Kind::unresolved,
                  .instruction = sample.leaf().offset + arrival.distance,
                  .size = arrival.operand.size,
                  .reads = arrival.operand.reads,
                  .writes = arrival.operand.writes,
                  .vicinity = arrival.vicinity};
  finding.reads_constants =
      arrival.keeps_base && starts_in_constants(arrival.operand.address, sample);
  if (!arrival.formula) return finding;
  const records::SampleRecord& fields = sample.fields;
  u32 loads = 0;
  const auto value_in = [&](isa::x86::Register which) {
    return fields.user_registers[sampled_number[which]];
  };
  const auto value_at = [&](u64 address, u8 size) {
    const std::optional<u64> copied = value_in_stack_copy(fields, address, size);
    ++loads;
    return copied || words == nullptr ? copied : words->read(sample, loads, address, size);
  };
  const bool takes_memory = arrival.formula->reads_memory();
  const u64 bias = sample.stack.front().address.value - plan.address.value;
  const std::optional<u64> address = takes_memory && derived.value != 0
                                         ? derived.value
                                         : arrival.formula->evaluate({value_in, value_at, bias});
  // The load did not fault, so memory that says otherwise has changed since.
  if (!address || (takes_memory && !is_plausible_address(*address))) return finding;
  finding.kind = Finding::Kind::found;
  finding.address = ProcessAddress(*address);
  finding.took_memory = takes_memory;
  return finding;
}

Finding AccessFinder::after_tick(const profile::Sample& sample, LiveWords* words) {
  const Plan& plan = plan_for(sample.leaf());
  if (!plan.readable) return {Finding::Kind::unresolved};

  const Arrival* accessing = nullptr;
  size_t possible = 0;
  bool looping = false;
  // Backward, so that the ends of loops come before their entries.
  for (auto arrival = plan.arrivals.rbegin(); arrival != plan.arrivals.rend(); ++arrival) {
    if (!is_possible(*arrival, sample.fields.user_registers)) continue;
    // A loop is repeated far more often than it is entered, unless its counter says otherwise.
    const bool slow = arrival->operand.reads && arrival->operand.writes;
    if (looping && !arrival->loops_back && arrival->constants.empty() && !slow) continue;
    looping = looping || (arrival->loops_back && arrival->condition);
    ++possible;
    if (!arrival->has_access) continue;
    if (accessing != nullptr) return {Finding::Kind::unresolved};
    accessing = &*arrival;
  }
  const ProcessAddress derived = sample.fields.data_address;
  if (accessing == nullptr) return evaluate(plan, plan.own, sample, derived, words);

  Finding finding = evaluate(plan, *accessing, sample, derived, words);
  // The thread may have jumped past this instruction. A write that never happened would make
  // contention out of nothing, so it counts as a read until a watchpoint has caught it.
  if (possible > 1 && accessing->constants.empty() && finding.writes && !plan.above_was_caught) {
    finding.reads = true;
    finding.writes = false;
  }
  return finding;
}

Finding AccessFinder::after_hit(const profile::Sample& sample) {
  constexpr u64 word_size = 8;
  Plan& plan = plan_for(sample.leaf());
  const Finding finding = evaluate(plan, plan.above, sample, {}, nullptr);
  const ProcessAddress word = sample.fields.data_address;
  if (finding.kind != Finding::Kind::found || !finding.writes ||
      finding.address >= word + word_size || finding.address + finding.size <= word) {
    return {Finding::Kind::unresolved};
  }
  plan.above_was_caught = true;
  return finding;
}

u8 AccessFinder::size_at(const profile::Frame& instruction) {
  if (sizes_.size() > most_places_remembered) sizes_.clear();
  const auto [entry, added] = sizes_.try_emplace(instruction);
  if (added) {
    const std::optional<Step> step = code_.read_one(instruction.module, instruction.offset);
    if (step && step->memory) entry->second = step->memory->size;
  }
  return entry->second;
}

}  // namespace hotline::sharing
