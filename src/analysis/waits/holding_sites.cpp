#include "analysis/waits/holding_sites.h"

#include <algorithm>

#include "profile/lock_functions.h"

namespace hotline::analysis {

const HoldingSites::Holding& HoldingSites::holding_at(const profile::Frame& frame) {
  const auto [entry, is_new] = holdings_.try_emplace(frame);
  const auto code = is_new ? code_.read(frame.module, frame.code_offset()) : std::nullopt;
  if (!code) return entry->second;
  const isa::x86::Routine& routine = *code->routine;
  const std::optional<size_t> here = frame.is_return ? routine.flow().ending_at(code->address + 1)
                                                     : routine.flow().starting_at(code->address);
  if (!here) return entry->second;

  const binary::Module& module = modules_[frame.module];
  const auto takes = [&](const isa::x86::Step& step) {
    const std::string_view callee = namer_.data().callee_of(module, step);
    const std::optional<records::WaitKind> object = profile::object_waited_at_by(callee);
    return (object && is_lock(*object)) || profile::wraps_lock(callee);
  };
  const isa::x86::Routine::Reach reach = routine.last_before(*here, [&](const auto& step) {
    return takes(step) || profile::releases_lock(namer_.data().callee_of(module, step));
  });
  for (const size_t index : reach.steps) {
    const isa::x86::Step& call = routine[index];
    const std::optional<FileOffset> start = module.offset_of(call.address);
    if (!takes(call) || !start) continue;
    const profile::Frame taken_at{*start + call.length, frame.module, frame.mode, true};
    entry->second = {taken_at, namer_.passed_in({taken_at}).name};
  }
  return entry->second;
}

StackSite HoldingSites::find(const profile::Snapshot& snapshot, const profile::Count& count,
                             FrameNames& names, std::string_view lock,
                             const std::set<std::string_view>& takers) {
  StackSite best;
  int best_evidence = 0;
  for (profile::StackId id = count.stack; id != profile::empty_stack;
       id = snapshot.stacks[id].caller) {
    const std::span<const NamedFrame> functions = names.numbered(names.number_at(id));
    if (std::ranges::none_of(functions, &NamedFrame::is_own)) continue;
    const Holding& holding = holding_at(snapshot.stacks[id].frame);
    const std::span<const NamedFrame> at_call =
        holding.taken_at ? names[*holding.taken_at] : std::span<const NamedFrame>();
    for (const NamedFrame& code : functions) {
      if (!code.is_own || profile::wraps_lock(code.function)) continue;
      // Of functions that are inlined in each other, only some contain the call.
      const bool holds = std::ranges::count(at_call, code.function, &NamedFrame::function) > 0;
      const int evidence = (holds ? 2 : 0) + (holds && holding.lock == lock ? 2 : 0) +
                           (takers.contains(code.function) ? 3 : 0);
      if (evidence > best_evidence)
        std::tie(best, best_evidence) = std::tuple(StackSite{id, &code}, evidence);
    }
  }
  return best_evidence > 0 ? best : waiting_site(snapshot, count, names);
}

}  // namespace hotline::analysis
