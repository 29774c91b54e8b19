#include "unwind/tail_calls.h"

#include <algorithm>

#include "binary/elf/frame_bounds.h"

namespace hotline::unwind {
namespace {

constexpr size_t most_restored_frames = 8;
constexpr size_t most_functions_searched = 64;

}  // namespace

TailCalls::TailCalls(const binary::ElfFile& file, const binary::GoTable* go,
                     IsFrameless is_frameless)
    : file_(file), go_(go), is_frameless_(std::move(is_frameless)) {
  for (const binary::SymbolCandidate& found : binary::read_frame_bounds(file)) {
    bounds_.emplace_back(found.symbol.start, found.symbol.size);
  }
  std::ranges::sort(bounds_);
}

std::optional<binary::Symbol> TailCalls::function_at(ElfAddress address) const {
  const auto next = std::ranges::upper_bound(bounds_, std::pair(address, ~u64{0}));
  if (next != bounds_.begin() && address - next[-1].first < next[-1].second) {
    return binary::Symbol{next[-1].first, next[-1].second};
  }
  const auto frame = go_ != nullptr ? go_->frame_at(address) : std::nullopt;
  return frame ? std::optional(frame->function) : std::nullopt;
}

const std::vector<Transfer>& TailCalls::tail_calls_of(ElfAddress function) {
  const auto [entry, is_new] = tail_calls_.try_emplace(function);
  if (!is_new) return entry->second;
  const std::optional<binary::Symbol> bounds = function_at(function);
  const auto exits = bounds && bounds->start == function ? exits_of(file_, *bounds) : std::nullopt;
  // What cannot be read may jump anywhere, by ways that cannot be told apart.
  if (!exits) return entry->second = {{}, {}};
  for (const Transfer& jump : exits->jumps) {
    if (is_frameless_(jump.end - 1)) entry->second.push_back(jump);
  }
  return entry->second;
}

bool TailCalls::may_lead_to(const Transfer& jump, std::optional<ElfAddress> reached,
                            std::vector<ElfAddress>& seen) {
  if (!jump.target || jump.target == reached || seen.size() == most_functions_searched) return true;
  if (is_in_plt(file_, *jump.target)) return !reached;
  if (std::ranges::count(seen, *jump.target) != 0) return false;
  seen.push_back(*jump.target);
  return std::ranges::any_of(tail_calls_of(*jump.target), [&](const Transfer& further) {
    return may_lead_to(further, reached, seen);
  });
}

std::vector<ElfAddress> TailCalls::jumps_between(ElfAddress called,
                                                 std::optional<ElfAddress> reached) {
  std::vector<ElfAddress> ends;
  for (ElfAddress function = called; ends.size() < most_restored_frames;) {
    std::vector<Transfer> ways = tail_calls_of(function);
    std::erase_if(ways, [&](const Transfer& jump) {
      std::vector<ElfAddress> seen;
      return !may_lead_to(jump, reached, seen);
    });
    if (ways.size() != 1) break;
    const auto [end, target] = ways.front();
    ends.push_back(end);
    if (!target || target == reached || is_in_plt(file_, *target)) return ends;
    function = *target;
  }
  return {};
}

ElfAddress TailCalls::return_into(ElfAddress caller, ElfAddress callee) const {
  const std::optional<binary::Symbol> bounds = function_at(caller);
  std::vector<Transfer> calls =
      (bounds ? exits_of(file_, *bounds) : std::nullopt).value_or(Exits()).calls;
  std::erase_if(calls, [&](const Transfer& call) { return call.target != callee; });
  return calls.size() == 1 ? calls.front().end : caller + 1;
}

}  // namespace hotline::unwind
