#pragma once

#include <string_view>

namespace hotline::commands {

// Throws UsageError, with what to use instead, if `name` is a command that only perf has.
void refuse_perf_command(std::string_view name);

// For `version --build-options`, in perf's layout. hotspot reads it to learn which options to give.
std::string_view build_options_text();

}  // namespace hotline::commands
