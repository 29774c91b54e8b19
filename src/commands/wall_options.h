#pragma once

#include "analysis/filter.h"
#include "capture/request.h"
#include "commands/call_graph_options.h"
#include "commands/options.h"

namespace hotline::commands {

// --wall, under these names.
void declare_wall_option(Options& options, std::string_view names, capture::Request& request);

// Once all options are parsed: gives the request its call graph, with --wall its event, and for
// a runtime its rate. Throws UsageError.
void settle_call_graph(capture::Request& request, CallGraphRecording& calls,
                       const binary::SymbolOptions& symbols);

void declare_parked_option(Options& options, bool& with_parked);
void declare_state_option(Options& options, analysis::Filter& filter);

}  // namespace hotline::commands
