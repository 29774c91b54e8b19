#include "export/html/listing_data.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/annotation/source_page.h"
#include "analysis/attribution/own_code.h"
#include "base/printable.h"
#include "export/html/page.h"
#include "export/numbering.h"
#include "export/redaction.h"
#include "text/annotation/listing_format.h"
#include "text/folded_name.h"

namespace hotline::exports {
namespace {

using analysis::CodeCost;
using analysis::InlineScope;
using analysis::InstructionIndex;
using analysis::no_place;
using analysis::PlaceIndex;

// A longer function keeps only its hottest instructions, with some on each side.
constexpr size_t most_whole_instructions = 2000;
constexpr size_t most_hot_instructions = 300;
constexpr InstructionIndex instructions_around = 6;

constexpr size_t most_inlined_scopes = 100;
constexpr size_t longest_inlined_name = 80;

class ListingWriter {
 public:
  ListingWriter(const analysis::Annotation& annotation, const text::ListingStyle& style,
                bool hide_addresses)
      : annotation_(annotation),
        costs_(annotation.columns.front()),
        style_(style),
        hide_addresses_(hide_addresses) {}

  Json write() {
    Json listing{
        {"instructions", annotation_.listing->is_only_source() ? Json::array() : instructions()},
        {"places", Json::array()},
        {"scopes", Json::array()},
        {"problems", Json::array()},
        {"files", Json::array()}};
    if (annotation_.has_lines()) add_source(listing);
    for (const Notice& notice : annotation_.source->notices) {
      if (style_.source || !annotation_.has_lines()) {
        listing["problems"].push_back(printable(notice.text));
      }
    }
    return listing;
  }

 private:
  static double rounded(double percent) { return std::round(percent * 100) / 100; }

  Json with_cost(Json row, const CodeCost& cost) const {
    if (cost.self.samples > 0) {
      row["samples"] = whole_number(cost.self.samples);
      row["self"] = rounded(costs_.percent(cost.self, style_.percent_type));
    }
    if (cost.total.samples > 0) {
      row["total"] = rounded(costs_.percent_of_total(cost.total, style_.percent_type));
    }
    return row;
  }

  std::vector<bool> kept_instructions(std::span<const InstructionIndex> by_heat) const {
    const InstructionIndex count = costs_.instructions.size();
    std::vector<bool> kept(count, count <= most_whole_instructions);
    for (const InstructionIndex hot :
         by_heat.first(std::min(by_heat.size(), most_hot_instructions))) {
      std::fill(kept.begin() + (hot - std::min(hot, instructions_around)),
                kept.begin() + std::min(count, hot + instructions_around + 1), true);
    }
    return kept;
  }

  Json instructions() const {
    const text::ListingFormat format(annotation_, style_);
    const std::vector<bool> kept = kept_instructions(annotation_.by_heat(style_.percent_type));
    Json rows = Json::array();
    for (InstructionIndex index = 0; index < kept.size();) {
      if (kept[index]) {
        rows.push_back(instruction(index++, format));
        continue;
      }
      CodeCost cost;
      const InstructionIndex first = index;
      for (; index < kept.size() && !kept[index]; ++index) cost += costs_.instructions[index];
      rows.push_back(with_cost({{"at", ""}, {"text", ""}, {"leftOut", index - first}}, cost));
    }
    return rows;
  }

  std::string offset_of(InstructionIndex index) const {
    const analysis::CodeListing& listing = *annotation_.listing;
    const ElfAddress address = listing.instructions[index].address;
    return fmt::format("{:x}", style_.raw ? address.value : address - listing.start());
  }

  Json instruction(InstructionIndex index, const text::ListingFormat& format) const {
    const analysis::ListedInstruction& listed = annotation_.listing->instructions[index];
    const std::string text = std::string(format.arrow(index)) + format.text(index);
    Json row{{"at", offset_of(index)},
             {"text", hide_addresses_ ? without_long_numbers(text) : text}};
    if (listed.jumps_in > 0 || annotation_.listing->follows_gap(index)) row["startsBlock"] = true;
    if (listed.local_target) row["target"] = offset_of(*listed.local_target);
    const analysis::EventCosts& landed = annotation_.landed.front();
    if (annotation_.is_charged) {
      const profile::Weight& weight = landed.instructions[index].self;
      if (weight.samples > 0) row["landed"] = rounded(landed.percent(weight, style_.percent_type));
    } else if (index + 1 < costs_.instructions.size() && annotation_.likely_cause(index + 1)) {
      row["likelyCause"] = true;
    }
    if (annotation_.has_lines()) row["place"] = annotation_.source->origins[index].innermost;
    return with_cost(std::move(row), costs_.instructions[index]);
  }

  // On the page a line's own cost includes the code that it inlines, which opens beneath it.
  std::vector<CodeCost> costs_of_places() const {
    std::vector<CodeCost> costs = costs_.places;
    for (size_t place = costs.size(); place-- > 0;) {
      const PlaceIndex parent = annotation_.source->places[place].scope.parent;
      if (parent != no_place) costs[parent].self += costs[place].self;
    }
    return costs;
  }

  // The function's own, and then the inlined ones that were sampled, the costliest first. No scope
  // costs more than the one that it is in, so each can be reached.
  std::vector<InlineScope> chosen_scopes(const std::vector<CodeCost>& costs) const {
    Numbering<std::pair<PlaceIndex, std::string_view>> scopes;
    std::vector<std::pair<InlineScope, double>> ranked;
    for (size_t place = 0; place < costs.size(); ++place) {
      const InlineScope scope = annotation_.source->places[place].scope;
      const auto [number, is_new] = scopes.add({scope.parent, scope.function});
      if (is_new) ranked.emplace_back(scope, 0);
      ranked[number].second += costs[place].total.period;
    }
    std::ranges::stable_sort(ranked, std::greater(),
                             [](const auto& scope) { return scope.second; });
    std::vector<InlineScope> chosen;
    for (const auto& [scope, period] : ranked) {
      if (scope.parent == no_place || (period > 0 && chosen.size() <= most_inlined_scopes)) {
        chosen.push_back(scope);
      }
    }
    return chosen;
  }

  Json position(const analysis::SourceLine& line) {
    if (line.file == nullptr) return Json::object();
    return {{"file", files_(line.file)}, {"line", line.number}};
  }

  Json scope_data(const InlineScope& scope) {
    Json data{{"name", text::folded_name(scope.function, longest_inlined_name)},
              {"lines", Json::array()}};
    if (scope.parent != no_place) data["parent"] = scope.parent;
    for (const analysis::SourcePageRow& row : analysis::source_page(annotation_, scope)) {
      const bool has_text = style_.source && row.line.file != nullptr && row.line.file->found();
      if (!has_text && (!row.place || costs_.places[*row.place].total.samples == 0)) continue;
      Json line = position(row.line);
      if (row.place) line["place"] = *row.place;
      if (has_text) line["source"] = row.line.text();
      data["lines"].push_back(std::move(line));
    }
    return data;
  }

  void add_source(Json& listing) {
    const std::vector<CodeCost> costs = costs_of_places();
    for (size_t index = 0; index < costs.size(); ++index) {
      const analysis::SourcePlace& place = annotation_.source->places[index];
      Json data = with_cost(position(place.line), costs[index]);
      if (place.scope.parent != no_place) data["parent"] = place.scope.parent;
      listing["places"].push_back(std::move(data));
    }
    for (const InlineScope& scope : chosen_scopes(costs)) {
      listing["scopes"].push_back(scope_data(scope));
    }
    for (const analysis::SourceFile* file : files_.keys()) {
      listing["files"].push_back({{"path", printable(file->path())},
                                  {"library", analysis::is_library_source(file->path())}});
    }
  }

  const analysis::Annotation& annotation_;
  const analysis::EventCosts& costs_;
  const text::ListingStyle& style_;
  bool hide_addresses_;
  Numbering<const analysis::SourceFile*> files_;
};

}  // namespace

Json listing_data(const analysis::Annotation& annotation, const text::ListingStyle& style,
                  bool hide_addresses) {
  return ListingWriter(annotation, style, hide_addresses).write();
}

}  // namespace hotline::exports
