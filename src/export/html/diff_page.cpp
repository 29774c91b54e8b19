#include "export/html/diff_page.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/printable.h"
#include "export/html/flame_data.h"
#include "export/html/name_table.h"
#include "export/html/page.h"
#include "text/c2c/layout.h"
#include "text/folded_name.h"

namespace hotline::exports {
namespace {

using analysis::Change;
using analysis::DiffBox;

constexpr size_t most_diff_rows = 1000;

Json change_data(const Change& change) {
  return {whole_number(change.before.samples), whole_number(change.before.period),
          whole_number(change.after.samples),  whole_number(change.after.period),
          change.period_is_noise ? 1 : 0,      change.share_is_noise ? 1 : 0};
}

Json contention_data(const analysis::ContentionDiff& diff, size_t most) {
  constexpr size_t longest_name = 120;
  const auto verdict = [](const analysis::ContentionChange::Found& found) {
    return found.lines.empty() ? "" : name_of(found.verdict);
  };
  Json changes = Json::array();
  for (const auto& data : std::span(diff.changes).first(std::min(diff.changes.size(), most))) {
    const auto& [before, after] = data.found;
    changes.push_back({{"fate", name_of(data.fate())},
                       {"percents", {data.change.before.percent, data.change.after.percent}},
                       {"isNoise", data.change.share_is_noise},
                       {"verdicts", Json::array({verdict(before), verdict(after)})},
                       {"fields", printable(fmt::to_string(fmt::join(data.latest().fields, ", ")))},
                       {"function", text::folded_name(data.latest().function, longest_name)},
                       {"location", printable(data.latest().source_line)}});
  }
  const auto& [before, after] = diff.reports;
  return {{"scale", text::c2c::scale_of(after)},
          {"falsePercents", {before.false_percent(), after.false_percent()}},
          {"changes", changes}};
}

BoxFigures figures_of(const DiffBox& box) {
  const auto periods = [](const Change& change) {
    return FlameCost{whole_number(change.before.period), whole_number(change.after.period)};
  };
  const auto verdicts = [](const Change& change) {
    return (change.period_is_noise ? 0U : 1U) | (change.share_is_noise ? 0U : 2U);
  };
  return {.total = periods(box.total),
          .self = periods(box.self),
          .verdicts = verdicts(box.total) | verdicts(box.self) << 2};
}

class DiffWriter {
 public:
  Json write(const analysis::ProfileDiff& diff, PageDetail detail) && {
    Json page{{"kind", "diff"},
              {"children", diff.children},
              {"rowsAreFunctions", diff.grain == analysis::Grain::function},
              {"byShare", diff.by_share},
              {"events", Json::array()}};
    for (const analysis::EventDiff& event : diff.events) {
      const auto listed =
          std::span(event.rows)
              .first(std::min(event.rows.size(), part_of(most_diff_rows, detail.tables)));
      Json data{{"name", printable(event.event)},
                {"isTime", event.is_time},
                {"whole", change_data(event.whole)},
                {"rowCount", event.rows.size() + event.slight_rows},
                {"rows", rows(listed)}};
      data["flame"] = flame(event.flame, listed, detail.boxes);
      data["functions"] = functions(event.flame);
      page["events"].push_back(std::move(data));
    }
    page["names"] = std::move(names_);
    return page;
  }

 private:
  using FunctionKey = std::pair<std::string_view, std::string_view>;

  static FunctionKey key_of(const analysis::CodeName& name) { return {name.function, name.object}; }

  u32 number_of(const analysis::CodeName& name, bool inlined) {
    const auto [number, is_new] = numbers_.add({key_of(name), inlined});
    if (!is_new) return number;
    names_.push_back(name_data(name.function, name.object, inlined));
    const u32 first = first_numbers_.try_emplace(key_of(name), number).first->second;
    if (first != number) names_.back()["sameAs"] = first;
    return number;
  }

  Json rows(std::span<const analysis::DiffRow> listed) {
    Json rows = Json::array();
    for (const analysis::DiffRow& row : listed) {
      rows.push_back({{"name", number_of(row.name, false)},
                      {"line", printable(row.name.line)},
                      {"oldLine", printable(row.old_line)},
                      {"source", printable(row.source)},
                      {"change", change_data(row.change)}});
    }
    return rows;
  }

  Json flame(const analysis::DiffFlame& graph, std::span<const analysis::DiffRow> rows,
             size_t most) {
    FlatSet<FunctionKey> listed;
    for (const analysis::DiffRow& row : rows) listed.insert(key_of(row.name));
    const auto name_at = [&](u32 box) -> const analysis::CodeName& {
      return graph.functions[graph.boxes[box].function].name;
    };
    FlameTree tree{
        .figures = [&](u32 box) { return figures_of(graph.boxes[box]); },
        .name = [&](u32 box) { return number_of(name_at(box), graph.boxes[box].inlined); },
        .is_listed = [&](u32 box) { return listed.contains(key_of(name_at(box))); }};
    for (const DiffBox& box : graph.boxes) {
      tree.parents.push_back(box.parent);
      tree.widths.push_back(std::max(box.total.before.percent, box.total.after.percent));
    }
    return flame_data(tree, most);
  }

  // Those that the page has named so far.
  Json functions(const analysis::DiffFlame& graph) const {
    Json functions = Json::object();
    for (const analysis::DiffFunction& function : graph.functions) {
      const auto number = first_numbers_.find(key_of(function.name));
      if (number == first_numbers_.end()) continue;
      functions[std::to_string(number->second)] = {{"total", change_data(function.total)},
                                                   {"self", change_data(function.self)}};
    }
    return functions;
  }

  Numbering<std::pair<FunctionKey, bool>> numbers_;
  FlatMap<FunctionKey, u32> first_numbers_;  // Inlined or not.
  Json names_ = Json::array();
};

}  // namespace

std::string diff_page(const analysis::ProfileDiff& diff, const std::vector<Notice>& notices,
                      const analysis::ContentionDiff* contention, bool redact) {
  PageFrame frame{
      .title = diff.old_name + " → " + diff.new_name, .notices = notices, .redact = redact};
  for (const analysis::EventDiff& event : diff.events) {
    frame.boxes = std::max(frame.boxes, event.flame.boxes.size());
  }
  return make_page(frame, [&](PageDetail detail) {
    Json page = DiffWriter().write(diff, detail);
    if (contention) {
      page["contention"] = contention_data(*contention, part_of(most_diff_rows, detail.tables));
    }
    return page;
  });
}

}  // namespace hotline::exports
