#include "text/c2c/layout.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/printable.h"
#include "base/string_tools.h"
#include "text/c2c/picture.h"
#include "text/folded_name.h"

namespace hotline::text::c2c {
namespace {

using analysis::c2c::Access;
using analysis::c2c::Field;
using analysis::c2c::Finding;
using analysis::c2c::Line;
using analysis::c2c::Report;
using analysis::c2c::Verdict;

// Builds a row that never passes its width: what does not fit is folded, or left out.
class RowBuilder {
 public:
  explicit RowBuilder(size_t width) : room_(width) {}

  RowBuilder& add(std::string_view text, Style look = style::normal) {
    return put(std::string(clip_to_width(printable(text), room_)), look);
  }

  // `before` and a name, in at most `most` columns.
  RowBuilder& add_name(std::string_view before, std::string_view name, Style look,
                       size_t most = 60) {
    constexpr size_t shortest_useful = 8;
    if (name.empty() || room_ < before.size() + std::min(name.size(), shortest_useful)) {
      return *this;
    }
    add(before, style::faint);
    return put(folded_name(name, std::min(room_, most)), look);
  }

  Row take() { return std::move(row_); }

 private:
  RowBuilder& put(std::string text, Style look) {
    room_ -= std::min(room_, display_width(text));
    row_.spans.push_back({std::move(text), look});
    return *this;
  }

  Row row_;
  size_t room_;
};

Row heading(const Report& report, size_t index, size_t width) {
  const Finding& finding = report.findings[index];
  const Span title = verdict_title(finding.verdict);
  RowBuilder row(width);
  row.add(fmt::format("#{:<3}", index + 1), style::strong).add(title.text, title.style);
  row.add(fmt::format("  {:.1f}%", finding.percent), style::strong);
  row.add(fmt::format(" of {}", scale_of(report)));
  row.add_name(" in ", report.lines[finding.shown].object, style::strong, 24);
  return row.add(", " + place_of(finding, report), style::faint).take();
}

Row field_row(const Field& field, size_t index, size_t width) {
  RowBuilder row(width);
  row.add("    ").add(std::string{letter_of(index)}, style::key);
  row.add_name("  ", field.label(), style::strong);
  if (field.name.path.find_first_of("[.") != std::string::npos &&
      field.name.path != field.name.field) {
    row.add_name("  ", field.name.path, style::normal, 32);
  }
  if (field.name.type != field.name.field) row.add_name("  ", field.name.type, style::faint);
  return row.take();
}

Row access_row(const Access& access, size_t thread_columns, size_t width) {
  const analysis::c2c::Site& site = access.site;
  RowBuilder row(width);
  if (access.percent > 0) {
    row.add(access.percent < 0.05 ? "      <0.1%" : fmt::format("{:10.1f}%", access.percent));
  } else {
    row.add(fmt::format("{:>11}", access.reads + access.writes == 0 ? "watch" : "-"), style::faint);
  }
  const std::string_view action = action_of(access);
  row.add(fmt::format("  {:<7}", action), action == "read" ? style::warm : style::hot);
  row.add(fmt::format(" by {:<{}}", threads_of(access.tids), thread_columns));
  if (site.file.empty()) {
    return row.add_name("  in ", site.symbol, style::normal)
        .add_name(" of ", site.object, style::normal)
        .take();
  }
  row.add_name("  at ", site.source_line(), style::strong);
  row.add_name(" in ", site.function.empty() ? site.symbol : site.function, style::normal, 40);
  if (site.through_call) row.add_name(", via ", plain_name(site.symbol), style::faint);
  return row.take();
}

void add_fields(Rows& rows, const Line& line, size_t width, size_t most_accesses) {
  size_t thread_columns = 0;
  for (const Access& access : line.accesses) {
    thread_columns = std::max(thread_columns, threads_of(access.tids).size());
  }
  size_t next = 0;
  for (size_t field = 0; field < line.fields.size(); ++field) {
    rows.push_back(field_row(line.fields[field], field, width));
    size_t count = 0;
    for (; next < line.accesses.size() && line.accesses[next].field == field; ++next) {
      if (++count > most_accesses) continue;
      rows.push_back(access_row(line.accesses[next], thread_columns, width));
      rows.back().access = next;
    }
    if (count > most_accesses) {
      rows.push_back(
          {{{fmt::format("{:13}and {} more", "", count - most_accesses), style::faint}}});
    }
  }
}

void add_paragraph(Rows& rows, const std::string& label, std::string_view words, size_t width) {
  const size_t room = std::max(width, 2 * label.size() + 1) - label.size();
  const std::string paragraph = printable(words);
  rows.push_back({{{label, style::strong}, {}}});
  for (std::string_view rest = paragraph; !rest.empty();) {
    const std::string word = folded_name(take_word(rest), room);
    const std::string& so_far = rows.back().spans.back().text;
    if (!so_far.empty() && display_width(so_far) + 1 + display_width(word) > room) {
      rows.push_back({{{std::string(label.size(), ' ')}, {}}});
    }
    std::string& text = rows.back().spans.back().text;
    text += text.empty() ? word : " " + word;
  }
}

}  // namespace

Span verdict_title(Verdict verdict) {
  switch (verdict) {
    case Verdict::false_sharing:
      return {"FALSE SHARING", style::alarm};
    case Verdict::mixed:
      return {"MIXED SHARING", style::alarm};
    case Verdict::true_sharing:
      return {"TRUE SHARING", style::warning};
    default:
      return {"UNKNOWN", style::strong};
  }
}

std::string_view scale_of(const Report& report) {
  constexpr std::array<std::string_view, 4> metrics{"HITMs", "local HITMs", "remote HITMs",
                                                    "peer snoops"};
  if (report.source == sharing::Source::timer) return "sampled time";
  return metrics[static_cast<size_t>(*report.query.metric)];
}

std::string summary_of(const Report& report) {
  size_t count = 0;
  for (const Finding& finding : report.findings) count += finding.line_count;
  const size_t causes = report.findings.size();
  std::string lines =
      fmt::format("{}{} contended cache line{}",
                  std::ranges::any_of(report.findings, &Finding::is_spread) ? "About " : "",
                  count == 0 ? "No" : std::to_string(count), count == 1 ? "" : "s");
  if (causes != count) lines += fmt::format(", with {} cause{},", causes, causes == 1 ? "" : "s");
  if (count == 0 && report.doubt) lines = "Too little evidence to judge contention";
  const sharing::Totals& totals = report.totals;
  if (report.source == sharing::Source::timer) {
    return fmt::format("{} in {:.0f} timer samples ({:.1f}% with no recoverable address)", lines,
                       totals.samples, report.unresolved_percent());
  }
  return fmt::format("{} in {:.0f} hardware samples ({}: {:.0f})", lines, totals.samples,
                     scale_of(report), totals.counters.sum(traits_of(*report.query.metric)));
}

std::string_view kind_of_memory(const Line& line) {
  using Space = sharing::LineId::Space;
  if (std::ranges::any_of(line.fields, [](const Field& field) { return field.name.global; })) {
    return line.id.space == Space::kernel ? "kernel global" : "global";
  }
  if (line.id.space == Space::process) return "heap or stack";
  return line.id.space == Space::kernel ? "kernel memory" : "shared memory";
}

std::string_view action_of(const Access& access) {
  if (access.writes + access.watched_writes == 0) return "read";
  return access.reads > 0 ? "updated" : "written";
}

std::string threads_of(const std::set<i32>& tids) {
  return tids.size() <= 2 ? fmt::format("{}", fmt::join(tids, ", "))
                          : fmt::format("{} threads", tids.size());
}

std::string_view plain_name(std::string_view symbol) {
  if (symbol.starts_with("__GI_")) symbol.remove_prefix(5);
  symbol.remove_prefix(std::min(symbol.find_first_not_of('_'), symbol.size()));
  return symbol.substr(0, symbol.find('@'));
}

std::string field_list(const Line& line) {
  std::vector<std::string> names;
  for (const Field& field : line.fields) {
    if (std::ranges::count(names, field.label()) == 0) names.push_back(field.label());
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string place_of(const Finding& finding, const Report& report) {
  const Line& line = report.lines[finding.shown];
  if (finding.line_count == 1) {
    return fmt::format("{} at {:#x}", kind_of_memory(line), line.address.value);
  }
  return fmt::format("{}{} lines, {}", finding.is_spread ? "about " : "", finding.line_count,
                     kind_of_memory(line));
}

std::string caption_of(const Finding& finding, const Line& line) {
  if (finding.line_count == 1) return {};
  if (line.spread_over) {
    return fmt::format("The few samples of one line, at {:#x}, stand for them all:",
                       line.address.value);
  }
  return fmt::format("The line at {:#x} has {:.1f}%:", line.address.value, line.percent);
}

Rows lay_out_finding(const Report& report, size_t finding, size_t line, size_t width,
                     size_t most_accesses_a_field) {
  const Finding& found = report.findings[finding];
  const Line& shown = report.lines[line];
  Rows rows{heading(report, finding, width), {}};
  if (const std::string caption = caption_of(found, shown); !caption.empty()) {
    rows.push_back(RowBuilder(width).add("    " + caption, style::faint).take());
  }
  for (Row& row : draw_picture(shown, report.line_size, width)) rows.push_back(std::move(row));
  rows.emplace_back();
  add_fields(rows, shown, width, most_accesses_a_field);
  rows.emplace_back();
  add_paragraph(rows, shown.verdict == Verdict::unknown ? "    Note: " : "    Fix: ", shown.advice,
                width);
  return rows;
}

std::string doubt_text(const Report& report) {
  if (!report.doubt || !report.lines.empty()) return {};
  return fmt::format("hotline cannot tell, because {}; {}.", report.doubt->cause,
                     report.doubt->remedy);
}

Rows lay_out_doubt(const Report& report, size_t width) {
  Rows rows;
  if (const std::string text = doubt_text(report); !text.empty())
    add_paragraph(rows, "", text, width);
  return rows;
}

}  // namespace hotline::text::c2c
