#include "export/html/cache_line_data.h"

#include <algorithm>

#include "base/printable.h"
#include "text/c2c/picture.h"
#include "text/folded_name.h"

namespace hotline::exports {
namespace {

namespace c2c = analysis::c2c;

constexpr size_t most_picture_rows = 16;
constexpr size_t most_accesses_a_field = 8;

std::string short_name(std::string_view name) { return text::folded_name(name, 80); }

// A letter for each byte, as in the terminal's picture.
std::string bytes_used(const c2c::ThreadUse& use, u32 line_size) {
  std::string letters(line_size, '.');
  for (u32 byte = 0; byte < line_size; ++byte) {
    if ((use.read >> byte & 1) != 0) letters[byte] = 'r';
    if ((use.written >> byte & 1) != 0) letters[byte] = 'W';
  }
  return letters;
}

Json access_data(const c2c::Access& access, const c2c::Report& report, NameTable& names) {
  const c2c::Site& site = access.site;
  // As the table of functions has it, so that the link leads to its row.
  const analysis::NamedFrame code = analysis::sampled_code_in(
      analysis::name_frame(*report.modules, site.code, {.inlined = false, .as_written = true}));
  return {{"percent", access.percent},
          {"watched", access.reads + access.writes == 0},
          {"action", text::c2c::action_of(access)},
          {"threads", text::c2c::threads_of(access.tids)},
          {"location", printable(site.file.empty() ? site.object : site.source_line())},
          {"function", short_name(site.function.empty() ? site.symbol : site.function)},
          {"via", site.through_call ? short_name(text::c2c::plain_name(site.symbol)) : ""},
          {"name", names.number_of(code)}};
}

Json field_data(const c2c::Line& line, size_t index, const c2c::Report& report, NameTable& names) {
  const c2c::Field& field = line.fields[index];
  Json accesses = Json::array();
  size_t count = 0;
  for (const c2c::Access& access : line.accesses) {
    if (access.field != index || ++count > most_accesses_a_field) continue;
    accesses.push_back(access_data(access, report, names));
  }
  return {{"letter", std::string{text::c2c::letter_of(index)}},
          {"offset", field.bytes.offset},
          {"size", field.bytes.end() - field.bytes.offset},
          {"label", short_name(field.label())},
          {"path", short_name(field.name.path)},
          {"type", short_name(field.name.type)},
          {"moreAccesses", count - accesses.size()},
          {"accesses", accesses}};
}

Json finding_data(const c2c::Finding& finding, const c2c::Report& report, NameTable& names) {
  const c2c::Line& line = report.lines[finding.shown];
  Json data{{"verdict", name_of(finding.verdict)},
            {"title", text::c2c::verdict_title(finding.verdict).text},
            {"percent", finding.percent},
            {"object", short_name(line.object)},
            {"place", text::c2c::place_of(finding, report)},
            {"caption", text::c2c::caption_of(finding, line)},
            {"advice", printable(line.advice)},
            {"fields", Json::array()},
            {"threads", Json::array()}};
  for (size_t field = 0; field < line.fields.size(); ++field) {
    data["fields"].push_back(field_data(line, field, report, names));
  }
  const std::vector<text::c2c::Pattern> patterns = text::c2c::patterns_of(line);
  const size_t shown = std::min(patterns.size(), most_picture_rows);
  for (const text::c2c::Pattern& pattern : std::span(patterns).first(shown)) {
    data["threads"].push_back(
        {{"label", label_of(pattern)}, {"bytes", bytes_used(*pattern.first, report.line_size)}});
  }
  data["moreThreads"] = patterns.size() - shown;
  return data;
}

}  // namespace

Json cache_line_data(const c2c::Report& report, NameTable& names, size_t most_lines) {
  const std::span findings(report.findings);
  const size_t shown = std::min(findings.size(), most_lines);
  size_t rest = report.slight_lines;
  for (const c2c::Finding& finding : findings.subspan(shown)) rest += finding.line_count;
  Json data{{"summary", text::c2c::summary_of(report)},
            {"doubt", text::c2c::doubt_text(report)},
            {"scale", text::c2c::scale_of(report)},
            {"lineSize", report.line_size},
            {"moreLines", rest},
            {"lines", Json::array()}};
  for (const c2c::Finding& finding : findings.first(shown)) {
    data["lines"].push_back(finding_data(finding, report, names));
  }
  return data;
}

}  // namespace hotline::exports
