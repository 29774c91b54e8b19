#include "commands/report/report_options.h"

#include <algorithm>
#include <cmath>

#include "base/units.h"
#include "commands/console.h"
#include "commands/session_options.h"
#include "commands/symbol_options.h"

namespace hotline::commands {
namespace {

std::vector<size_t> parse_column_widths(std::string_view list) {
  constexpr size_t widest = 4096;
  std::vector<size_t> widths;
  for (const std::string_view word : split(list, ',')) {
    const std::optional<size_t> width = parse_number<size_t>(word);
    if (!width || *width > widest) {
      throw Error("'" + std::string(word) + "' is no width", "give numbers from 0 to 4096");
    }
    widths.push_back(*width);
  }
  return widths;
}

// As in perf, a bare number is in nanoseconds.
}  // namespace

void ReportOptions::declare(Options& options) {
  declare_input_options(options, input);
  declare_output(options);
  list.declare(options, ListOptions::Dialect::report);
  options.flag("-U,--hide-unresolved", hide_unresolved, "Leave out samples that have no name");
  options.flag("--group", group, "Show events side by side; groups are by default");
  declare_hybrid_option(options, input.merge_core_types);
  options.action(
      "--no-branch-stack", [this] { no_branch_stack = true; },
      "List sampled addresses, not branches, as hotline always does");
  options.value(
      "--time-quantum", "TIME",
      [this](std::string_view text) { time_quantum = parse_duration(text, 1); },
      "The width of each step of -s time (default 100ms)");
  options.flag("--latency", latency, "Weigh each sample by how few threads were running");
  declare_filter_options(options, samples);
  calls.declare(options);
  annotation.declare(options);
  declare_symbol_options(options, symbols);
  declare_runtime_option(options, symbols);
  options.refuse(
      "-b,--branch-stack,--branch-history,-D,--dump-raw-trace,-I,--show-info,-m,--modules,-p,"
      "--parent,-T,--threads,-x,--exclude-other,--demangle-kernel,--disable-order,"
      "--group-sort-idx,--gtk,--ignore-callees,--ignore-vmlinux,--itrace,"
      "--mem-mode,--mmaps,--ns,--objdump,--pretty,--raw-trace,--samples,--show-cpu-utilization,"
      "--show-on-off-events,--show-ref-call-graph,--skip-empty,--socket-filter,--stitch-lbr,"
      "--switch-off,--switch-on,--tasks,--total-cycles");
}

void ReportOptions::declare_output(Options& options) {
  const auto set_format = [this](std::string_view format) {
    if (format != "text" && format != "json") throw Error("expected text or json");
    output = format == "json" ? Output::json : Output::table;
  };
  const auto set_stdio = [this] {
    if (output != Output::json) output = Output::table;
  };
  const auto set_separator = [this](std::string_view separator) {
    if (separator == ".") {
      throw Error("'.' is what replaces the separator within cells", "use another");
    }
    table.separator = separator;
  };
  const auto set_colour = [this](std::optional<std::string_view> when) {
    if (when && when != "always" && when != "never" && when != "auto") {
      throw Error("expected always, never or auto");
    }
    table.colour = when == "auto" ? wants_colour() : when != "never";
  };
  table.colour = wants_colour();
  options.section("Output");
  options.action("--stdio", set_stdio, "Print perf's table; the default into a pipe");
  options.action(
      "--tui", [this] { output = Output::browser; }, "Browse; the default on a terminal");
  options.value("--format", "FORMAT", set_format, "text or json");
  options.value("-t,--field-separator", "TEXT", set_separator,
                "Put this between the table's cells");
  options.value(
      "-w,--column-widths", "N,...",
      [this](std::string_view widths) { table.widths = parse_column_widths(widths); },
      "The widths of the table's columns; 0 for no limit");
  options.optional_value("--stdio-color", "WHEN", set_colour, "always, never or auto");
  options.flag("--header", header, "Print what the recording says about itself, then the table");
  options.flag("--header-only", header_only, "Print only that");
  options.flag("--stats", statistics, "Print the number of records of each kind");
  options.flag("-q,--quiet", quiet, "Print the rows alone, with no headings or notices");
  options.flag("-v,--verbose", verbose, "Add addresses and paths, and explain fallbacks");
}

}  // namespace hotline::commands
