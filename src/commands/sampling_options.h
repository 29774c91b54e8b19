#pragma once

// The options of the commands that sample. Each declare_ function starts a section of the help, and
// `request` must outlive parsing.

#include <string_view>

#include "capture/request.h"
#include "commands/options.h"

namespace hotline::commands {

// -a, -C, -p, -t, -G, --no-inherit and the user. The operands become a command: the caller puts
// them in `request.target.command`.
void declare_target_options(Options& options, capture::Request& request,
                            std::string_view user_option = "-u,--uid");

// -e, --group, and -F, -c, -m and -r.
void declare_event_options(Options& options, capture::Request& request);

// --filter, in the present section.
void declare_filter_option(Options& options, capture::Request& request);

// -D and --control.
void declare_gating_options(Options& options, capture::Gating& gating);

// -F, -c, -m and -r alone, for a command that chooses its own events. The help gives `usual_rate`
// as the default.
void declare_rate_options(Options& options, capture::Request& request, std::string_view usual_rate);

}  // namespace hotline::commands
