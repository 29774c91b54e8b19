#include "commands/c2c/view_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands/call_graph_options.h"

namespace hotline::commands::c2c {
namespace {

using analysis::c2c::Coalesce;
using analysis::c2c::Metric;

template <typename Choice>
Choice chosen(std::string_view word,
              std::initializer_list<std::pair<std::string_view, Choice>> choices) {
  std::vector<std::string_view> names;
  for (const auto& [name, choice] : choices) {
    if (name == word) return choice;
    names.push_back(name);
  }
  throw UsageError(fmt::format("'{}' is not one of {}", word, fmt::join(names, ", ")));
}

std::vector<Coalesce> coalesce_keys(std::string_view list) {
  using enum Coalesce;
  std::vector<Coalesce> keys;
  for (const std::string_view word : split(list, ',')) {
    keys.push_back(
        chosen<Coalesce>(word, {{"pid", pid}, {"tid", tid}, {"iaddr", iaddr}, {"dso", dso}}));
  }
  return keys;
}

Metric metric_named(std::string_view word) {
  using enum Metric;
  return chosen<Metric>(
      word, {{"tot", total_hitm}, {"lcl", local_hitm}, {"rmt", remote_hitm}, {"peer", peer}});
}

}  // namespace

void ViewOptions::declare_analysis(Options& options, ShortNames short_names) {
  const auto names = [short_names](std::string_view both) {
    return short_names == ShortNames::yes ? both : both.substr(both.find(',') + 1);
  };
  options.section("Findings");
  options.flag("--show-all", query.show_all, "Also list the lines that cost next to nothing");
  options.flag("--double-cl", double_lines, "Take lines in pairs, as prefetchers do");
  options.action("--no-source", [this] { query.source_lines = false; }, "Leave out source lines");

  options.section("Hardware samples");
  options.value(
      names("-d,--display"), "METRIC",
      [this](std::string_view word) { query.metric = metric_named(word); },
      "Rank by tot (the default), lcl or rmt HITMs, or by peer snoops");
  options.value(
      names("-c,--coalesce"), "KEYS",
      [this](std::string_view list) { query.coalesce = coalesce_keys(list); },
      "Tell an offset's rows apart by any of pid, tid, iaddr (the default) and dso");
  const auto more_node_info = [this] {
    using enum text::c2c::NodeInfo;
    tables.node_info = tables.node_info == numbers ? shares : cpus;
  };
  options.action(names("-N,--node-info"), more_node_info,
                 "Show each node's shares; twice, its CPUs");
  options.flag("--full-symbols", tables.full_symbols, "Do not shorten names in perf's tables");
}

void ViewOptions::declare_output(Options& options) {
  using enum Output;
  options.section("Report");
  options.action("--tui", [this] { output = browser; }, "Browse the lines");
  const auto plain = [this] {
    if (output == automatic || output == browser) output = text_and_tables;
  };
  options.action("--stdio", plain, "Print the findings and, for hardware samples, perf's tables");
  options.action("--stats", [this] { output = totals; }, "Print only the totals");
  const auto choose_format = [this](std::string_view word) {
    output =
        chosen<Output>(word, {{"text", Output::text}, {"tables", Output::tables}, {"json", json}});
  };
  options.value("--format", "FORMAT", choose_format,
                "text (the findings), tables (perf's) or json");
  options.number(
      "--fail-above", "PERCENT", fail_above,
      "Exit with status 1 if false sharing takes a larger share, or 3 on too few samples");
}

void ViewOptions::declare_callers(Options& options) {
  // Unlike `report`, c2c must know whether -g was given, so it only borrows the parsing.
  const auto take = [this](std::optional<std::string_view> words) {
    CallGraphViewing viewing;
    Options parser;
    viewing.declare(parser);
    parser.parse(std::vector<std::string>{"--no-children",
                                          fmt::format("--call-graph={}", words.value_or("graph"))});
    query.callers = viewing.style();
  };
  options.optional_value("-g,--call-graph", "STYLE", take,
                         "Show each access's callers; STYLE is as for `hotline report`");
}

}  // namespace hotline::commands::c2c
