#pragma once

// /tmp/perf-PID.map has a line for each piece of code: its address and its size in hexadecimal,
// and then its name, which may hold spaces.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "binary/jit/jit_code.h"

namespace hotline::binary {

// Lines that make no sense are skipped, and so is all that follows the first `most` pieces.
std::vector<SharedJitCode> parse_perf_map(std::string_view text, size_t most = SIZE_MAX);

std::string format_perf_map(std::span<const SharedJitCode> pieces);

}  // namespace hotline::binary
