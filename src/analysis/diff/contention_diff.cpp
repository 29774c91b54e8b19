#include "analysis/diff/contention_diff.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/diff/noise.h"
#include "base/disjoint_sets.h"
#include "binary/linkage_name.h"

namespace hotline::analysis {
namespace {

// "slots[].count" for "slots[3].count": padding moves the elements to other lines.
std::string without_indexes(std::string_view name) {
  std::string plain;
  bool inside = false;
  for (const char letter : name) {
    inside = inside && letter != ']';
    if (!inside) plain += letter;
    inside = inside || letter == '[';
  }
  return plain;
}

const c2c::Site* costliest_site(const c2c::Line& line) {
  if (line.accesses.empty()) return nullptr;
  return &line.costliest_access().site;
}

std::string function_at_site(const c2c::Site& site) {
  return std::string(
      binary::without_clone_suffix(site.function.empty() ? site.symbol : site.function));
}

// What a line is known by.
struct LineMarks {
  Side side;
  size_t index;
  std::set<std::string> fields;
  std::string function;
};

LineMarks marks_of(Side side, size_t index, const c2c::Line& line) {
  LineMarks marks{side, index};
  for (const c2c::Field& field : line.fields) {
    if (field.name.field.empty()) continue;
    const std::string variable = field.name.global ? field.name.object : "";
    marks.fields.insert(without_indexes(variable + " " + field.name.field));
  }
  if (const c2c::Site* site = costliest_site(line)) marks.function = function_at_site(*site);
  return marks;
}

DisjointSets join_lines(const std::vector<LineMarks>& lines) {
  DisjointSets sets(lines.size());
  std::map<std::string_view, size_t> by_field;
  std::map<std::string_view, size_t> unnamed_by_function;
  std::set<std::pair<Side, std::string_view>> unnamed;
  for (size_t line = 0; line < lines.size(); ++line) {
    const LineMarks& marks = lines[line];
    for (const std::string& field : marks.fields) {
      sets.join(line, by_field.try_emplace(field, line).first->second);
    }
    if (!marks.fields.empty()) continue;
    sets.join(line, unnamed_by_function.try_emplace(marks.function, line).first->second);
    unnamed.emplace(marks.side, marks.function);
  }
  // One build may name what the other could not.
  for (size_t line = 0; line < lines.size(); ++line) {
    const LineMarks& marks = lines[line];
    const Side other = marks.side == old_side ? new_side : old_side;
    if (unnamed.contains({other, marks.function}) &&
        !unnamed.contains({marks.side, marks.function})) {
      sets.join(line, unnamed_by_function.at(marks.function));
    }
  }
  return sets;
}

void add_contended_line(ContentionChange::Found& found, size_t index, const c2c::Line& line) {
  if (found.lines.empty()) {
    found.verdict = line.verdict;
    found.object = line.object;
    if (const c2c::Site* site = costliest_site(line)) {
      found.function = function_at_site(*site);
      found.source_line = site->source_line();
    }
  }
  found.lines.push_back(index);
  for (const c2c::Field& field : line.fields) {
    const std::string name = without_indexes(field.name.field);
    if (!name.empty() && std::ranges::count(found.fields, name) == 0) found.fields.push_back(name);
  }
}

Sampled sampled_in(const c2c::Report& report) {
  if (report.source == sharing::Source::timer) return {report.totals.samples, report.totals.time};
  const double samples = report.totals.counters.sum(c2c::traits_of(*report.query.metric));
  return {samples, samples};
}

}  // namespace

ContentionChange::Fate ContentionChange::fate() const {
  if (found[old_side].lines.empty()) return Fate::appeared;
  return found[new_side].lines.empty() ? Fate::gone : Fate::stayed;
}

std::string_view name_of(ContentionChange::Fate fate) {
  constexpr std::array<std::string_view, 3> names{"appeared", "stayed", "gone"};
  return names[static_cast<size_t>(fate)];
}

ContentionDiff compare_contention(BySide<std::string> names, BySide<c2c::Report> reports) {
  std::vector<LineMarks> lines;
  for (const Side side : both_sides) {
    for (size_t index = 0; index < reports[side].lines.size(); ++index) {
      lines.push_back(marks_of(side, index, reports[side].lines[index]));
    }
  }
  const BySide<Sampled> sampled{sampled_in(reports[old_side]), sampled_in(reports[new_side])};
  DisjointSets same_data = join_lines(lines);
  std::map<size_t, ContentionChange> by_leader;
  for (size_t number = 0; number < lines.size(); ++number) {
    const Side side = lines[number].side;
    const c2c::Line& line = reports[side].lines[lines[number].index];
    ContentionChange& data = by_leader[same_data.leader_of(number)];
    add_contended_line(data.found[side], lines[number].index, line);
    Amount& amount = side == old_side ? data.change.before : data.change.after;
    amount.samples += sampled[side].samples * line.percent / 100;
    amount.period += sampled[side].period * line.percent / 100;
  }

  std::vector<Change*> changes;
  for (auto& [leader, data] : by_leader) changes.push_back(&data.change);
  judge_changes(changes, sampled[old_side], sampled[new_side]);
  ContentionDiff diff{std::move(names), std::move(reports)};
  for (auto& [leader, data] : by_leader) diff.changes.push_back(std::move(data));
  std::ranges::stable_sort(diff.changes, {}, [](const ContentionChange& data) {
    return std::pair(data.fate(), -std::max(data.change.before.percent, data.change.after.percent));
  });
  return diff;
}

}  // namespace hotline::analysis
