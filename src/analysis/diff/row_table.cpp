#include "analysis/diff/row_table.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "analysis/filter.h"
#include "analysis/hot_spots.h"
#include "base/file.h"

namespace hotline::analysis {
namespace {

std::string file_and_line(std::string_view file, u32 line) {
  return file.empty() ? "" : fmt::format("{}:{}", file, line);
}

std::optional<SampledCode> sampled_code(const std::optional<NamedFrame>& code) {
  const std::optional<FunctionRef> function = code ? function_of(*code) : std::nullopt;
  if (!function) return std::nullopt;
  return SampledCode{*function, *code->module->address_of(code->frame.code_offset())};
}

}  // namespace

RowTable::Key RowTable::key_of(Side side, const NamedFrame& code) const {
  Key key{.object = names_.object(side, *code.module)};
  if (query_.grain == Grain::object) return key;
  if (query_.grain == Grain::function || code.file.empty()) {
    key.function = names_.function(side, code);
    return key;
  }
  const binary::SourceLine recorded{names_.file(code), code.line};
  const auto now = side == old_side ? moved_lines_->find(code) : recorded;
  return {key.object, {}, now.value_or(recorded).file, now.value_or(recorded).line, !now};
}

bool RowTable::admits(Side side, const NamedFrame& code, const NamedFrame& host) const {
  const auto lists_any = [](const std::vector<std::string>& list, const auto&... names) {
    return list.empty() || ((std::ranges::find(list, names) != list.end()) || ...);
  };
  const binary::Module& module = *code.module;
  const auto is_wanted = [&](const NamedFrame& function) {
    return lists_any(query_.functions, names_.function(side, function)) ||
           is_among(function, query_.functions);
  };
  return lists_any(query_.objects, names_.object(side, module), module.name(), module.path()) &&
         (is_wanted(code) || (query_.grain == Grain::line && is_wanted(host)));
}

// As in a report, a sample's own function is the ELF function, and its own line the innermost.
std::vector<RowTable::Membership> RowTable::memberships_of(Side side,
                                                           std::span<const NamedFrame> functions) {
  const NamedFrame& own = query_.grain == Grain::line ? functions.front() : functions.back();
  std::vector<Membership> memberships;
  for (const NamedFrame& code : functions) {
    if ((&code != &own && !query_.children) || !admits(side, code, functions.back())) continue;
    const Key key = key_of(side, code);
    const auto [known, is_new] = indexes_.try_emplace(key, entries_.size());
    if (is_new) {
      entries_.emplace_back().row.name = {.object = std::string(key.object),
                                          .line = file_and_line(key.file, key.line)};
    }
    memberships.push_back({known->second, &code});
  }
  return memberships;
}

void RowTable::add(const WeighedStacks& stacks) {
  const Side side = stacks.side;
  const std::vector<profile::StackNode>& nodes = stacks.snapshot.stacks;
  FlatMap<profile::Frame, std::vector<Membership>> by_frame;
  std::vector<profile::StackId> last_counted;  // By row, so that recursion counts once.
  for (profile::StackId stack = profile::empty_stack + 1; stack < nodes.size(); ++stack) {
    const profile::Weight& weight = stacks.weights[stack];
    if (weight.samples == 0) continue;
    for (profile::StackId at = stack; at != profile::empty_stack;
         at = query_.children ? nodes[at].caller : profile::empty_stack) {
      const auto [known, is_new] = by_frame.try_emplace(nodes[at].frame);
      if (is_new) known->second = memberships_of(side, stacks.frames[nodes[at].frame]);
      last_counted.resize(entries_.size());
      for (Membership& membership : known->second) {
        if (std::exchange(last_counted[membership.row], stack) == stack) continue;
        Entry& entry = entries_[membership.row];
        add_weight(entry.row.change, side, weight);
        membership.period += weight.period;
        if (entry.heaviest[side] && membership.period <= entry.heaviest_period[side]) continue;
        entry.heaviest[side] = *membership.code;
        entry.heaviest_period[side] = membership.period;
      }
    }
  }
}

std::vector<RowTable::Entry> RowTable::finish() && {
  for (auto& [row, heaviest, periods] : entries_) {
    if (query_.grain == Grain::object) continue;
    const Side latest = heaviest[new_side] ? new_side : old_side;
    row.name.function = names_.function(latest, *heaviest[latest]);
    row.old_code = sampled_code(heaviest[old_side]);
    row.new_code = sampled_code(heaviest[new_side]);
    if (query_.grain != Grain::line || !heaviest[old_side]) continue;
    const std::string old_line =
        file_and_line(names_.file(*heaviest[old_side]), heaviest[old_side]->line);
    if (old_line != row.name.line || latest == old_side) row.old_line = old_line;
  }
  return std::move(entries_);
}

}  // namespace hotline::analysis
