#include "commands/diff/diff_options.h"

#include <algorithm>

#include <fmt/format.h>
#include <unistd.h>

#include "analysis/keys.h"
#include "commands/list_options.h"
#include "commands/session_options.h"
#include "commands/symbol_options.h"
#include "commands/wall_options.h"

namespace hotline::commands {

void DiffOptions::declare(Options& options) {
  declare_output(options);
  declare_rows(options);
  declare_hybrid_option(options, merge_core_types);
  declare_filter_options(options, samples);
  annotation.declare(options);
  declare_symbol_options(options, symbols);
  declare_runtime_option(options, symbols);
  options.refuse(
      "-b,--baseline-only,-c,--compute,-p,--period,-F,--formula,-D,--dump-raw-trace,-m,--modules,"
      "-t,--field-separator,--order,--percentage,--cycles-hist,--stream");
}

void DiffOptions::declare_output(Options& options) {
  const auto set_format = [this](std::string_view format) {
    if (format != "text" && format != "json" && format != "html") {
      throw Error("expected text, json or html");
    }
    output = format == "text" ? Output::text : format == "json" ? Output::json : Output::html;
  };
  const auto set_stdio = [this] {
    if (output == Output::automatic || output == Output::browser) output = Output::text;
  };
  options.value("--format", "FORMAT", set_format, "text, json or html");
  options.text("-o,--output", "FILE", output_path,
               "Write to this file; .json and .html set the format");
  options.flag("--no-redact", no_redact, "Keep whole paths and kernel addresses in a page");
  options.action("--stdio", set_stdio, "Print the table; the default into a pipe");
  options.action(
      "--tui", [this] { output = Output::browser; }, "Browse; the default on a terminal");
  options.flag("-f,--force", symbols.force, "Read files that belong to another user");
  options.flag("-q,--quiet", quiet, "Leave out the notices");
  options.flag("-v,--verbose", verbose, "Print whole names, and explain fallbacks");
}

void DiffOptions::declare_rows(Options& options) {
  const auto set_rank = [this](std::string_view measure) {
    if (measure != "absolute" && measure != "share") throw Error("expected absolute or share");
    query.by_share = measure == "share";
  };
  options.section("The rows");
  options.value(
      "-s,--sort", "KEY", [this](std::string_view list) { take_sort_keys(list); },
      "symbol, srcline, dso or cacheline");
  options.value("--rank", "MEASURE", set_rank,
                "absolute or share: the first for equal work, the second for runs of any length");
  options.flag("--children", query.children, "Include callees in each row");
  options.value("--comms", "NAMES", name_collector(query.filter.values[analysis::Field::comm]),
                "Only these commands");
  options.value("-d,--dsos", "NAMES", name_collector(query.filter.values[analysis::Field::dso]),
                "Only these objects");
  options.value("-S,--symbols", "NAMES",
                name_collector(query.filter.values[analysis::Field::symbol]),
                "Only these functions");
  declare_parked_option(options, with_parked);
  options.number("--percent-limit", "PERCENT", least_percent,
                 "Hide rows under this share in both (text hides noise under 0.5)");
}

void DiffOptions::take_sort_keys(std::string_view list) {
  using analysis::Field;
  using analysis::Grain;
  cache_lines = list == "cacheline";
  if (*cache_lines) return;
  query.grain = Grain::object;
  for (const Field key : analysis::parse_fields(list)) {
    if (key != Field::dso && key != Field::symbol && key != Field::srcline) {
      throw Error(fmt::format("recordings are not compared by {}", name_of(key)),
                  "use symbol, srcline, dso or cacheline");
    }
    if (key != Field::dso) {
      query.grain = std::max(query.grain, key == Field::symbol ? Grain::function : Grain::line);
    }
  }
}

DiffOptions::Output DiffOptions::default_output() const {
  if (output_path.ends_with(".html")) return Output::html;
  if (output_path.ends_with(".json")) return Output::json;
  return output_path.empty() && isatty(STDOUT_FILENO) != 0 ? Output::browser : Output::text;
}

void DiffOptions::settle() {
  if (output == Output::automatic) output = default_output();
  if (output == Output::browser && !output_path.empty()) {
    throw UsageError("--tui writes no file", "leave out one of --tui and -o");
  }
  query.least_percent = least_percent.value_or(0);
  if (output == Output::text && !least_percent) query.least_noise_percent = 0.5;
  query.flame = output == Output::html;
  if (query.flame) {
    using analysis::WaitPlacement;
    query.waits = no_redact ? WaitPlacement::on_top : WaitPlacement::on_top_redacted;
  }
  if (!with_parked) query.filter.parked = analysis::Parked::folded;
  query.as_sampled = annotation.as_sampled;
  query.source = annotation.style.source;
}

}  // namespace hotline::commands
