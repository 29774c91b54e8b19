#include "analysis/c2c/type_profile.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

namespace hotline::analysis::c2c {
namespace {

// The bit fields of one byte share a row, since a sample cannot tell them apart.
std::vector<MemberHeat> members_and_holes(const binary::Type& type) {
  std::vector<MemberHeat> rows;
  u64 end = 0;
  for (const binary::Member& member : type.members()) {
    const binary::Extent extent = member.extent;
    if (extent.offset > end) rows.push_back({{end, extent.offset - end}});
    const std::string_view name = member.name.empty() ? "(anonymous)" : member.name;
    if (extent.offset < end) {
      rows.back().name += fmt::format("|{}", name);
      rows.back().extent.size =
          std::max(end, extent.offset + extent.size) - rows.back().extent.offset;
    } else {
      rows.push_back({extent, std::string(name), member.type->name()});
    }
    end = std::max(end, extent.offset + extent.size);
  }
  if (end < type.size()) rows.push_back({{end, type.size() - end}});
  return rows;
}

}  // namespace

TypeHeat& TypeProfiler::heat_of(const binary::Type& type) {
  TypeHeat*& known = by_copy_[&type];
  if (known != nullptr) return *known;
  TypeHeat heat{type.structure_name(), type.size(), 0, members_and_holes(type)};
  std::string layout = heat.name;
  for (const MemberHeat& member : heat.members) {
    layout += fmt::format(" {}:{}", member.name, member.extent.size);
  }
  known = &by_layout_.try_emplace(layout, std::move(heat)).first->second;
  return *known;
}

void TypeProfiler::on_sample(const profile::Sample& sample) {
  const records::Event& event = run_.events[sample.fields.event];
  if (event.attr.type == PERF_TYPE_BREAKPOINT || sample.fields.tid == 0) return;
  const double weight = event.is_clock() ? static_cast<double>(sample.fields.period) : 1;
  const DataUse use = uses_.use_of(sample);
  whole_ += weight;
  if (!use.places.empty()) in_structures_ += weight;
  for (const auto& [type, offset] : use.places) {
    TypeHeat& heat = heat_of(*type);
    heat.percent += weight;
    auto backward = heat.members | std::views::reverse;
    const auto member = std::ranges::find_if(backward, [&](const MemberHeat& one) {
      return !one.name.empty() && one.extent.offset <= offset;
    });
    if (member == backward.end()) continue;
    member->percent += weight;
    if (use.writes) member->written_percent += weight;
  }
}

TypeProfile TypeProfiler::profile() const {
  const double scale = whole_ > 0 ? 100 / whole_ : 0;
  TypeProfile profile{std::ranges::any_of(run_.events, sharing::is_timer_event),
                      in_structures_ * scale};
  for (const auto& [layout, summed] : by_layout_) {
    TypeHeat& heat = profile.types.emplace_back(summed);
    heat.percent *= scale;
    for (MemberHeat& member : heat.members) {
      member.percent *= scale;
      member.written_percent *= scale;
    }
  }
  std::ranges::stable_sort(profile.types, std::greater{}, &TypeHeat::percent);
  return profile;
}

}  // namespace hotline::analysis::c2c
