#include "analysis/waits/lock_namer.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "profile/lock_functions.h"

namespace hotline::analysis {
namespace {

// How well a name tells a lock from the program's others.
enum LockMerit { by_wrapper = 1, by_variable, by_owner };

// In a program that wraps its mutexes in a class, all would otherwise be `Mutex::native`.
LockName name_of_lock_at(const c2c::Placement& placement) {
  const std::optional<c2c::DataName> data = c2c::name_near(placement, 0, 0);
  if (!data) return {};
  const binary::Part part = *placement.part();
  const std::string variable = placement.is_global ? data->path : "";
  for (const auto& [type, start] : std::views::reverse(part.structures)) {
    const std::string& owner = type->structure_name();
    if (profile::is_synchronising_type(owner) && type->members().size() <= 4) continue;
    if (type == part.structures.back().type) {
      return {c2c::with_any_index(data->field), variable, owner.empty() ? by_variable : by_owner};
    }
    for (const binary::Member& member : type->members()) {
      if (!member.extent.contains(static_cast<u64>(placement.offset) - start)) continue;
      return {owner.empty() ? std::string(member.name) : fmt::format("{}::{}", owner, member.name),
              variable, by_owner};
    }
  }
  if (placement.name.empty()) return {data->field, "", by_wrapper};
  return {part.structures.empty() ? c2c::with_any_index(data->field) : placement.name, variable,
          by_variable};
}

bool is_a_lock(const c2c::Placement& placement) {
  const std::optional<binary::Part> part = placement.part();
  const auto suits = [](const binary::Type* type) {
    return profile::is_synchronising_type(type->name());
  };
  return part &&
         (profile::is_synchronising_type(part->type) || std::ranges::any_of(part->wrappers, suits));
}

LockName best_name(const std::vector<c2c::Placement>& placements) {
  LockName best;
  for (const c2c::Placement& placement : placements) {
    LockName name = is_a_lock(placement) ? name_of_lock_at(placement) : LockName();
    if (name.merit > best.merit) best = std::move(name);
  }
  return best;
}

}  // namespace

// Empty unless the stack has a function that was given the lock itself.
c2c::Chain LockNamer::chain_from_call(const profile::Snapshot& snapshot, profile::StackId stack,
                                      records::WaitKind kind) const {
  constexpr size_t frames_to_search = 8;
  constexpr size_t callers_with_types = 8;
  c2c::Chain frames;
  for (; stack != profile::empty_stack && frames.size() < frames_to_search + callers_with_types;
       stack = snapshot.stacks[stack].caller) {
    frames.push_back(snapshot.stacks[stack].frame);
  }
  for (size_t index = std::min(frames.size(), frames_to_search); index-- > 0;) {
    const binary::Module& module = modules_[frames[index].module];
    const binary::Symbol* function = module.function_at_offset(frames[index].code_offset());
    const auto object = function != nullptr
                            ? profile::object_waited_at_by(module.name_of(*function))
                            : std::nullopt;
    if (object)
      return object == kind ? c2c::Chain(&frames[index] + 1, &frames.back() + 1) : c2c::Chain();
  }
  return {};
}

LockName LockNamer::passed_in(const c2c::Chain& chain) {
  // A guard that is not inlined keeps the lock in a member, which is no way back to its name.
  constexpr size_t frames_within_a_guard = 5;
  for (size_t index = 0; index < std::min(chain.size(), frames_within_a_guard); ++index) {
    if (profile::constructs_guard(data_.callee_at(chain[index]))) {
      return best_name(data_.passed_in(isa::x86::rsi, {chain.begin() + index, chain.end()}));
    }
  }
  // A function that went on by a tail call is not on the stack, and may have passed something else.
  const std::string_view callee = data_.callee_at(chain.front());
  if (!profile::object_waited_at_by(callee) && !profile::wraps_lock(callee)) return {};
  return best_name(data_.passed_in(isa::x86::rdi, chain));
}

LockNames LockNamer::name_all(const profile::Snapshot& snapshot, const LockAnchors& anchors) {
  LockNames names;
  FlatSet<LockId> globals;
  FlatMap<profile::StackId, LockName> by_stack;
  for (const profile::Count& count : snapshot.counts) {
    const profile::LabelSet& labels = snapshot.labels_of(count);
    const std::optional<LockId> id = LockId::of(snapshot.threads[count.thread], labels);
    const auto wait = profile::WaitLabel::of(labels);
    if (!id || !wait.is_waiting() || globals.contains(*id)) continue;
    const auto [entry, is_new] = names.try_emplace(*id);
    LockName& known = entry->second;
    const c2c::Chain chain = chain_from_call(snapshot, count.stack, wait.kind);

    const auto anchor = is_new ? anchors.find(*id) : anchors.end();
    if (const auto byte =
            anchor != anchors.end() ? data_.global_at(anchor->second, 0, chain) : std::nullopt) {
      if (byte->placement) known = name_of_lock_at(*byte->placement);
      if (known.name.empty()) {
        known.name =
            byte->offset == 0 ? byte->name : fmt::format("{}+{}", byte->name, byte->offset);
      }
      globals.insert(*id);
    } else if (!chain.empty()) {
      const auto [traced, is_first] = by_stack.try_emplace(count.stack);
      if (is_first) traced->second = passed_in(chain);
      const LockName& name = traced->second;
      if (name.merit > known.merit) known = name;
      // Memory that was freed may have become another lock.
      if (name.merit == by_owner && known.name.find(name.name) == std::string::npos) {
        known.name += " or " + name.name;
      }
    }
  }
  return names;
}

}  // namespace hotline::analysis
