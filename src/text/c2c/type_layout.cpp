#include "text/c2c/type_layout.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/printable.h"
#include "sharing/access.h"
#include "text/folded_name.h"
#include "text/table.h"

namespace hotline::text::c2c {
namespace {

using analysis::c2c::MemberHeat;
using analysis::c2c::TypeHeat;
using analysis::c2c::TypeProfile;

constexpr size_t widest_member_name = 28;
constexpr size_t columns_before_member = 36;

std::string_view whole_of(const TypeProfile& profile) {
  return profile.is_time ? "sampled time" : "memory samples";
}

StyledLine type_heading(const TypeProfile& profile, const TypeHeat& type, size_t width) {
  u64 in_holes = 0;
  for (const MemberHeat& member : type.members)
    in_holes += member.name.empty() ? member.extent.size : 0;
  return {{folded_name(type.name, std::max<size_t>(width / 2, 8)), style::strong},
          {fmt::format("  {:.1f}%", type.percent), style::strong},
          {fmt::format(" of {}", whole_of(profile))},
          {fmt::format(", {} bytes{}", type.size,
                       in_holes > 0 ? fmt::format(", {} in holes", in_holes) : ""),
           style::faint}};
}

StyledLine member_row(const MemberHeat& member, size_t name_width, size_t width) {
  const auto share = [](double percent) -> Span {
    if (percent == 0) return {fmt::format("{:>9}", "-"), style::faint};
    return {fmt::format("{:8.1f}%", percent), style::heat(percent)};
  };
  const std::string place = fmt::format("{:8}{:8}  ", member.extent.offset, member.extent.size);
  if (member.name.empty()) return {{fmt::format("{:18}{}(hole)", "", place), style::warning}};
  const size_t room = width - std::min(width, columns_before_member + name_width + 2);
  return {share(member.percent),
          share(member.written_percent),
          {place},
          {padded(folded_name(member.name, name_width), name_width), style::strong},
          {"  " + folded_name(member.type, std::max<size_t>(room, 8)), style::faint}};
}

}  // namespace

std::string summary_of(const TypeProfile& profile) {
  const size_t count = profile.types.size();
  if (count == 0) return "No sample is in a structure that has debug information; build with -g";
  return fmt::format("{:.1f}% of {} is in {} structure{}", profile.percent, whole_of(profile),
                     count, count == 1 ? "" : "s");
}

std::vector<StyledLine> lay_out_type(const TypeProfile& profile, size_t index, size_t width) {
  const TypeHeat& type = profile.types[index];
  size_t name_width = 6;
  for (const MemberHeat& member : type.members) {
    name_width = std::clamp(display_width(member.name), name_width, widest_member_name);
  }
  std::vector<StyledLine> rows{type_heading(profile, type, width),
                               {},
                               {{fmt::format("{:>9}{:>9}{:>8}{:>8}  {:<{}}  Type", "Share",
                                             "Writes", "Offset", "Size", "Member", name_width),
                                 style::faint}}};
  u64 line = 0;
  for (const MemberHeat& member : type.members) {
    if (const u64 own = member.extent.offset / sharing::line_bytes;
        std::exchange(line, own) != own) {
      const u64 past = member.extent.offset % sharing::line_bytes;
      rows.push_back(
          {{fmt::format("{:18}---- cache line {} starts at {}{} ----", "", line,
                        line * sharing::line_bytes, past > 0 ? ", in the member above" : ""),
            style::accent}});
    }
    rows.push_back(member_row(member, name_width, width));
  }
  return rows;
}

}  // namespace hotline::text::c2c
