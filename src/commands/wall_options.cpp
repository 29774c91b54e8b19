#include "commands/wall_options.h"

#include <fmt/format.h>

#include "base/error.h"
#include "session/runtime_target.h"

namespace hotline::commands {

void declare_wall_option(Options& options, std::string_view names, capture::Request& request) {
  options.flag(names, request.wall,
               "All of each thread's time: running, waiting for a CPU, or blocked; implies -g");
}

void settle_call_graph(capture::Request& request, CallGraphRecording& calls,
                       const binary::SymbolOptions& symbols) {
  const auto runtime = symbols.runtimes ? session::runtime_of(request.target) : std::nullopt;
  // A runtime's functions are found through the stack. Whoever chooses an event knows its cost.
  const bool implies_stacks =
      runtime && request.events.empty() && !request.period && !calls.enabled();
  if (request.wall || implies_stacks) calls.enable();
  // Stacks that nobody asked for must be cheap, and Python's are not read much more often.
  constexpr u64 implied_frequency = 1000;
  constexpr u64 python_frequency = 500;
  if (implies_stacks) request.usual_frequency = implied_frequency;
  if (runtime == session::TargetRuntime::python) request.usual_frequency = python_frequency;
  request.call_graph = calls.request();
  if (!request.wall) return;
  if (!request.events.empty() || request.period || request.only_kernel) {
    throw UsageError("--wall has its own event", "leave out -e, -c and --all-kernel");
  }
  if (request.call_graph.mode != capture::CallGraphMode::dwarf || calls.keep_stacks()) {
    throw UsageError("--wall unwinds stacks as it records",
                     "leave out --call-graph and --keep-stacks");
  }
  request.events = {"cpu-clock"};
}

void declare_parked_option(Options& options, bool& with_parked) {
  options.flag("--parked", with_parked,
               "Of a wall-clock profile: show parked threads like any other");
}

void declare_state_option(Options& options, analysis::Filter& filter) {
  const auto choose = [&filter](std::string_view name) {
    std::vector<std::string>& states = filter.values[analysis::Field::state];
    if (name == "all") {
      states.clear();
    } else if (name == "waiting") {
      states = {"runnable", "blocked"};
    } else if (name == "running" || name == "runnable" || name == "blocked") {
      states = {std::string(name)};
    } else {
      throw Error(fmt::format("'{}' is no state", name),
                  "use all, running, waiting, runnable or blocked");
    }
  };
  options.value("--state", "STATE", choose,
                "Of a wall-clock profile: all, running or waiting, which is runnable or blocked");
}

}  // namespace hotline::commands
