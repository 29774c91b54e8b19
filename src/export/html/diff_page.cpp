#include "export/html/diff_page.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/printable.h"
#include "export/html/name_table.h"
#include "export/html/page.h"
#include "text/c2c/layout.h"
#include "text/folded_name.h"

namespace hotline::exports {
namespace {

using analysis::Change;
using analysis::DiffBox;

constexpr size_t most_diff_rows = 1000;
constexpr size_t most_diff_boxes = 50'000;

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

class DiffWriter {
 public:
  Json write(const analysis::ProfileDiff& diff, double detail) && {
    Json page{{"kind", "diff"},
              {"children", diff.children},
              {"byShare", diff.by_share},
              {"events", Json::array()}};
    const double share = detail / std::max<size_t>(diff.events.size(), 1);
    for (const analysis::EventDiff& event : diff.events) {
      page["events"].push_back({{"name", printable(event.event)},
                                {"isTime", event.is_time},
                                {"whole", change_data(event.whole)},
                                {"rowCount", event.rows.size() + event.slight_rows},
                                {"rows", rows(event.rows, std::ceil(most_diff_rows * detail))},
                                {"flame", flame(event.flame, std::ceil(most_diff_boxes * share))}});
    }
    page["names"] = std::move(names_);
    return page;
  }

 private:
  u32 number_of(const analysis::CodeName& name, bool inlined) {
    const auto [number, is_new] = numbers_.add({name.function, name.object, inlined});
    if (is_new) names_.push_back(name_data(name.function, name.object, inlined));
    return number;
  }

  Json rows(std::span<const analysis::DiffRow> all, size_t most) {
    Json rows = Json::array();
    for (const analysis::DiffRow& row : all.first(std::min(all.size(), most))) {
      rows.push_back({{"name", number_of(row.name, false)},
                      {"line", printable(row.name.line)},
                      {"oldLine", printable(row.old_line)},
                      {"source", printable(row.source)},
                      {"change", change_data(row.change)}});
    }
    return rows;
  }

  // No box is wider than its parent in either recording, so the widest boxes are a tree.
  Json flame(const std::vector<DiffBox>& boxes, size_t most) {
    std::vector<double> widths;
    for (const DiffBox& box : boxes) {
      widths.push_back(std::max(box.total.before.percent, box.total.after.percent));
    }
    const double too_narrow = weight_to_exceed(widths, most);
    std::vector<u32> numbers(boxes.size());
    Json::array_t name, parent, total, self;
    for (size_t index = 0; index < boxes.size(); ++index) {
      if (index != 0 && widths[index] <= too_narrow) continue;
      const DiffBox& box = boxes[index];
      numbers[index] = name.size();
      name.emplace_back(number_of(box.name, box.inlined));
      parent.emplace_back(numbers[box.parent]);
      total.push_back(change_data(box.total));
      self.push_back(change_data(box.self));
    }
    return {{"name", name}, {"parent", parent}, {"total", total}, {"self", self}};
  }

  Numbering<std::tuple<std::string_view, std::string_view, bool>> numbers_;
  Json names_ = Json::array();
};

}  // namespace

std::string diff_page(const analysis::ProfileDiff& diff, const std::vector<Notice>& notices,
                      const analysis::ContentionDiff* contention) {
  return make_page(diff.old_name + " → " + diff.new_name, notices, [&](double detail) {
    Json page = DiffWriter().write(diff, detail);
    if (contention) {
      page["contention"] = contention_data(*contention, std::ceil(most_diff_rows * detail));
    }
    return page;
  });
}

}  // namespace hotline::exports
