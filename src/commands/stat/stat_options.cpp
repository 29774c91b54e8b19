#include "commands/stat/stat_options.h"

#include <stdexcept>

#include "commands/sampling_options.h"

namespace hotline::commands {
namespace {

std::locale users_locale() try {
  return std::locale("");
} catch (const std::runtime_error& /*not_installed*/) {
  return std::locale::classic();
}

}  // namespace

void StatOptions::declare(Options& options) {
  using Split = capture::CountRequest::Split;
  capture::Request& request = counting.request;
  declare_target_options(options, request);
  options.action("-i", [&request] { request.target.inherit = false; }, "");

  options.section("Events");
  options.value(
      "-e,--event", "EVENTS",
      [&request](std::string_view list) { request.events.emplace_back(list); },
      "What to count (default: time, switches, faults, cycles, instructions and branches)");
  declare_filter_option(options, request);
  options.action(
      "-d,--detailed", [this] { ++counting.detail; },
      "Also count cache misses; repeat it for more");
  options.flag("-g,--group", request.group, "Put the events in one group");
  options.flag("-n,--null", counting.has_no_events, "Count nothing, and only time the run");
  options.flag("--all-user", request.only_user, "Count in user code only");
  options.flag("--all-kernel", request.only_kernel, "Count in kernel code only");
  options.flag("--scale", counting.scales, "Scale multiplexed counts up, unless --no-scale");
  options.action("--hybrid-merge", [] {}, "");

  declare_gating_options(options, request.gating);
  options.number("-r,--repeat", "RUNS", runs, "Give the mean of so many runs; 0 is until Ctrl-C");
  options.number("-I,--interval-print", "MS", interval, "Print the counts of each such interval");
  options.number("--interval-count", "INTERVALS", most_intervals, "Stop after so many");
  options.number("--timeout", "MS", timeout, "Stop after so long");

  options.section("Output");
  options.value(
      "-x,--field-separator", "TEXT",
      [this](std::string_view text) { style.separator = text == "\\t" ? "\t" : text; },
      "Print fields for a script, with this between them");
  options.flag("-j,--json-output", style.json, "Print a line of JSON for each count");
  options.action(
      "-A,--no-aggr", [this] { counting.split = Split::by_cpu; }, "With -a or -C: each CPU apart");
  options.action(
      "--per-thread", [this] { counting.split = Split::by_thread; },
      "With -p or -t: each thread apart");
  options.flag("-B,--big-num", big_numbers, "Group digits as the locale does, unless --no-big-num");
  options.text("-o,--output", "FILE", output, "Write there, not to standard error");
  options.flag("--append", appends, "Add to that file");
  options.number("--log-fd", "NUMBER", log_descriptor, "Write to this descriptor");
  options.flag("-v,--verbose", verbose, "Explain the fallbacks that were taken");
  options.refuse(
      "-M,--metrics,-S,--sync,-T,--transaction,--cputype,--for-each-cgroup,--interval-clear,--"
      "iostat,"
      "--metric-no-group,--metric-no-merge,--metric-only,--no-csv-summary,--no-merge,--per-core,--"
      "per-die,"
      "--per-node,--per-socket,--percore-show-thread,--post,--pre,--quiet,--smi-cost,--summary,--"
      "table,"
      "--td-level,--topdown");
}

void StatOptions::settle(const std::vector<std::string>& operands) {
  capture::Request& request = counting.request;
  refuse_if(!operands.empty() && (operands.front() == "record" || operands.front() == "report"),
            "hotline stat keeps no recordings", "save its counts with -j -o FILE");
  refuse_if(request.only_user && request.only_kernel,
            "--all-user and --all-kernel exclude each other", "give one");
  refuse_if(style.json && !style.separator.empty(), "-j and -x exclude each other", "give one");
  refuse_if(!output.empty() && log_descriptor, "-o and --log-fd exclude each other", "give one");
  refuse_if(runs != 1 && operands.empty(), "-r has no command to repeat",
            "add one, such as `-- sleep 1`");
  refuse_if(runs != 1 && interval != 0, "-r and -I exclude each other", "give one");
  refuse_if(most_intervals != 0 && interval == 0, "--interval-count needs -I", "add -I 1000");
  request.target.command = operands;
  if (big_numbers) style.numbers = users_locale();
}

}  // namespace hotline::commands
