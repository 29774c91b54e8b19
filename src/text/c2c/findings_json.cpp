#include "text/c2c/findings_json.h"

#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "text/call_tree_json.h"
#include "text/json_document.h"

namespace hotline::text::c2c {
namespace {

using Json = nlohmann::ordered_json;
using sharing::Trait;

Json known(const std::string& text) { return text.empty() ? Json() : Json(text); }
Json known_size(u8 size) { return size == 0 ? Json() : Json(size); }
Json share(double percent) { return std::round(percent * 100) / 100; }

Json counters_json(const sharing::Counters& counters) {
  Json json;
  for (const auto& [key, trait] :
       std::initializer_list<std::pair<const char*, Trait>>{{"records", Trait::record},
                                                            {"loads", Trait::load},
                                                            {"stores", Trait::store},
                                                            {"local_hitm", Trait::local_hitm},
                                                            {"remote_hitm", Trait::remote_hitm},
                                                            {"local_peer", Trait::local_peer},
                                                            {"remote_peer", Trait::remote_peer}}) {
    json[key] = whole_count(counters[trait]);
  }
  return json;
}

Json field_json(const analysis::c2c::Field& field) {
  return {{"offset", field.bytes.offset},     {"size", field.bytes.size},
          {"field", known(field.name.field)}, {"path", known(field.name.path)},
          {"type", known(field.name.type)},   {"percent", share(field.percent)},
          {"readers", field.readers},         {"writers", field.writers}};
}

Json access_json(const analysis::c2c::Access& access, const analysis::c2c::Line& line,
                 const analysis::c2c::Query& query) {
  const analysis::c2c::Site& site = access.site;
  Json json{{"offset", access.bytes.offset},
            {"size", known_size(access.bytes.size)},
            {"field", known(line.fields[access.field].name.field)},
            {"symbol", site.symbol},
            {"dso", site.object},
            {"function", known(site.function)},
            {"srcline", known(site.source_line())},
            {"tids", access.tids},
            {"reads", whole_count(access.reads)},
            {"writes", whole_count(access.writes + access.watched_writes)},
            {"watchpoint_hits", whole_count(access.watched_writes)},
            {"percent", share(access.percent)}};
  if (access.callers) json["callers"] = call_tree_json(access.callers->tree, query.callers->key);
  return json;
}

Json line_json(const analysis::c2c::Line& line, const analysis::c2c::Report& report) {
  constexpr std::array spaces{"kernel", "private", "shared"};
  Json json{{"address", fmt::format("{:#x}", line.address.value)},
            {"verdict", name_of(line.verdict)},
            {"percent", share(line.percent)},
            {"false_percent", share(line.false_percent)},
            {"object", known(line.object)},
            {"memory", spaces[static_cast<size_t>(line.id.space)]},
            {"advice", line.advice},
            {"spread_over", line.spread_over ? Json(*line.spread_over) : Json()}};
  if (report.source == sharing::Source::hardware) json["counters"] = counters_json(line.counters);
  for (const auto& field : line.fields) json["fields"].push_back(field_json(field));
  for (const auto& access : line.accesses) {
    json["accesses"].push_back(access_json(access, line, report.query));
  }
  return json;
}

Json finding_json(const analysis::c2c::Finding& finding, const analysis::c2c::Report& report) {
  return {{"verdict", name_of(finding.verdict)},
          {"percent", share(finding.percent)},
          {"false_percent", share(finding.false_percent)},
          {"object", known(report.lines[finding.shown].object)},
          {"advice", finding.advice},
          {"line_count", finding.line_count},
          {"lines", finding.lines},
          {"shown", finding.shown}};
}

}  // namespace

std::string findings_json(const analysis::c2c::Report& report, const std::vector<Notice>& notices) {
  const bool hardware = report.source == sharing::Source::hardware;
  Json document = json_document(notices);
  document["source"] = hardware ? "hardware" : "timer";
  document["samples"] = whole_count(report.totals.samples);
  document["enough_samples"] = !report.doubt;
  document["doubt"] = report.doubt
                          ? Json{{"cause", report.doubt->cause}, {"remedy", report.doubt->remedy}}
                          : Json();
  document["line_size"] = report.line_size;
  document["false_percent"] = share(report.false_percent());
  if (hardware) {
    document["counters"] = counters_json(report.totals.counters);
    document["shared_lines"] = report.shared_lines;
  } else {
    document["unresolved_percent"] = share(report.unresolved_percent());
    document["watchpoint_hits"] = whole_count(report.totals.hits);
  }
  document["findings"] = Json::array();
  for (const auto& finding : report.findings) {
    document["findings"].push_back(finding_json(finding, report));
  }
  document["lines"] = Json::array();
  for (const auto& line : report.lines) document["lines"].push_back(line_json(line, report));
  return json_text(document);
}

}  // namespace hotline::text::c2c
