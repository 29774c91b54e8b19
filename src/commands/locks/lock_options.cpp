#include "commands/locks/lock_options.h"

#include <unistd.h>

#include "base/error.h"
#include "commands/sampling_options.h"
#include "commands/session_options.h"
#include "commands/symbol_options.h"
#include "commands/wall_options.h"

namespace hotline::commands {

void LockOptions::declare(Options& options) {
  const auto set_format = [this](std::string_view format) {
    if (format != "text" && format != "json") throw Error("expected text or json");
    output = format == "json" ? Output::json : Output::text;
  };
  const auto set_stdio = [this] {
    if (output != Output::json) output = Output::text;
  };
  declare_input_options(options, input);
  options.value(
      "--time", "RANGES",
      [this](std::string_view text) { samples.times = session::TimeRanges(text); },
      "With -i: only these times, as in report");
  declare_target_options(options, sampling.request);
  options.section("Display");
  options.action("--stdio", set_stdio, "Print the result at the end; the default into a pipe");
  options.action(
      "--tui", [this] { output = Output::browser; }, "Browse; the default on a terminal");
  options.value("--format", "FORMAT", set_format, "text or json");
  options.number("-E,--entries", "COUNT", most_locks, "Print so many locks (default 10)");
  declare_parked_option(options, with_parked);
  declare_delay_option(options, delay);
  declare_recorder_options(options, sampling);
  annotation.declare(options);
  declare_symbol_options(options, sampling.symbols, ShortNames::no);
  declare_runtime_option(options, sampling.symbols);
}

void LockOptions::settle(const std::vector<std::string>& command) {
  capture::Request& request = sampling.request;
  request.target.command = command;
  if (is_live() && (!input.paths.empty() || !samples.times.empty())) {
    throw UsageError("-i and --time are for a recording", "leave them out, or the target");
  }
  if (!is_live() && !sampling.recording.path.empty()) {
    throw UsageError("-o saves the samples of a target", "give it `-- COMMAND` or -p PID");
  }
  if (sampling.recording.path == "-") {
    throw UsageError("the report needs standard output", "give -o a file");
  }
  if (output == Output::automatic) {
    output = isatty(STDOUT_FILENO) != 0 ? Output::browser : Output::text;
  }
  if (output == Output::json) request.streams.output = STDERR_FILENO;
  sampling.symbols.interactive = output == Output::browser;
  sampling.symbols.force = input.force;
  sampling.ingest.pass_switches = false;
  request.wall = true;
  CallGraphRecording calls;
  settle_call_graph(request, calls, sampling.symbols);
}

analysis::Filter LockOptions::threads() const {
  return {.parked = with_parked ? analysis::Parked::included : analysis::Parked::folded};
}

}  // namespace hotline::commands
