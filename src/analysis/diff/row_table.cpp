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

NamedFrame RowTable::stably_named(Side side, NamedFrame code) const {
  code.function = names_.function(side, code);
  code.file_name = names_.file(code);
  return code;
}

bool RowTable::admits(Side side, const NamedFrame& code) const {
  const NamedFrame named = stably_named(side, code);
  return query_.filter.judge({nullptr, &named, names_.object(side, *code.module)}) ==
         Admission::wanted;
}

u32 RowTable::row_of(Side side, const NamedFrame& code) {
  NamedFrame named = stably_named(side, code);
  const bool is_line = query_.grain == Grain::line && !code.file.empty();
  bool is_gone = false;  // Another line has its number now.
  if (is_line && side == old_side) {
    const std::optional<binary::SourceLine> now = moved_lines_->find(code);
    is_gone = !now;
    if (now) std::tie(named.file_name, named.line) = std::tie(now->file, now->line);
  }
  const std::string_view object = names_.object(side, *code.module);
  const std::array keys{Field::dso, is_line ? Field::srcline : Field::symbol};
  const auto [row, is_new] =
      groups_.add(std::span(keys).first(query_.grain == Grain::object ? 1 : 2),
                  {nullptr, &named, object}, is_gone ? 1 : 0);
  if (is_new) {
    entries_.emplace_back().row.name = {
        .object = std::string(object),
        .line = is_line ? file_and_line(named.file_name, named.line) : ""};
  }
  return row;
}

// As in a report, a sample's own function is the ELF function, and its own line the innermost.
std::vector<RowTable::Membership> RowTable::memberships_of(Side side,
                                                           std::span<const NamedFrame> functions) {
  const NamedFrame& own = query_.grain == Grain::line ? functions.front() : functions.back();
  std::vector<Membership> memberships;
  for (const NamedFrame& code : functions) {
    if (&code != &own && !query_.children) continue;
    // A line of inlined code also belongs to the function that it is in.
    if (admits(side, code) || (query_.grain == Grain::line && admits(side, functions.back()))) {
      memberships.push_back({row_of(side, code), &code});
    }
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
