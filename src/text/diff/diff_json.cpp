#include "text/diff/diff_json.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "text/json_document.h"

namespace hotline::text::diff {
namespace {

using Json = nlohmann::ordered_json;
using analysis::Grain;

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
Json rounded_percent(double percent) { return std::round(percent * 1e4) / 1e4; }
// Periods come from the recording, so their sum can be anything.
Json rounded_count(double count) { return std::llround(std::clamp(count, -0x1p62, 0x1p62)); }

Json amount_json(const analysis::Amount& amount) {
  return {{"samples", rounded_count(amount.samples)},
          {"period", rounded_count(amount.period)},
          {"percent", rounded_percent(amount.percent)}};
}

Json change_json(const analysis::Change& change) {
  return {{"old", amount_json(change.before)},
          {"new", amount_json(change.after)},
          {"period_change", rounded_count(change.period())},
          {"period_is_noise", change.period_is_noise},
          {"percent_change", rounded_percent(change.points())},
          {"percent_is_noise", change.share_is_noise}};
}

Json diff_row_json(const analysis::DiffRow& row, Grain grain) {
  Json json{{"dso", row.name.object}};
  if (grain != Grain::object) json["symbol"] = row.name.function;
  if (grain == Grain::line) {
    json["srcline"] = text_or_null(row.name.line);
    json["moved_from"] = text_or_null(row.old_line);
    json["source"] = text_or_null(row.source);
  }
  json.update(change_json(row.change));
  return json;
}

Json event_diff_json(const analysis::EventDiff& event, Grain grain) {
  Json json{{"event", event.event},
            {"unit", event.is_time ? "nanoseconds" : "events"},
            {"total", change_json(event.whole)},
            {"rows", Json::array()}};
  for (const analysis::DiffRow& row : event.rows) json["rows"].push_back(diff_row_json(row, grain));
  return json;
}

Json contention_json(const analysis::ContentionChange& data, const analysis::ContentionDiff& diff) {
  const analysis::ContentionChange::Found& latest = data.latest();
  Json json{{"status", name_of(data.fate())},
            {"object", text_or_null(latest.object)},
            {"fields", latest.fields},
            {"function", text_or_null(latest.function)},
            {"srcline", text_or_null(latest.source_line)}};
  json.update(change_json(data.change));
  for (const analysis::Side side : analysis::both_sides) {
    const analysis::ContentionChange::Found& found = data.found[side];
    Json& part = json[side == analysis::old_side ? "old" : "new"];
    part["verdict"] = found.lines.empty() ? Json() : Json(name_of(found.verdict));
    part["addresses"] = Json::array();
    for (const size_t line : found.lines) {
      part["addresses"].push_back(
          fmt::format("{:#x}", diff.reports[side].lines[line].address.value));
    }
  }
  return json;
}

}  // namespace

std::string diff_json(const analysis::ProfileDiff& diff, const std::vector<Notice>& notices) {
  constexpr std::array keys{"dso", "symbol", "srcline"};
  Json document = json_document(notices);
  document["old"] = {{"path", diff.old_name}, {"elapsed_seconds", diff.elapsed_seconds[0]}};
  document["new"] = {{"path", diff.new_name}, {"elapsed_seconds", diff.elapsed_seconds[1]}};
  document["key"] = keys[static_cast<size_t>(diff.grain)];
  document["children"] = diff.children;
  document["tables"] = Json::array();
  for (const analysis::EventDiff& event : diff.events) {
    document["tables"].push_back(event_diff_json(event, diff.grain));
  }
  return json_text(document);
}

std::string diff_json(const analysis::ContentionDiff& diff, const std::vector<Notice>& notices) {
  Json document = json_document(notices);
  for (const analysis::Side side : analysis::both_sides) {
    document[side == analysis::old_side ? "old" : "new"] = {
        {"path", diff.names[side]},
        {"false_percent", rounded_percent(diff.reports[side].false_percent())}};
  }
  document["key"] = "cacheline";
  document["source"] = diff.reports.front().source == sharing::Source::timer ? "timer" : "hardware";
  document["lines"] = Json::array();
  for (const analysis::ContentionChange& data : diff.changes) {
    document["lines"].push_back(contention_json(data, diff));
  }
  return json_text(document);
}

}  // namespace hotline::text::diff
