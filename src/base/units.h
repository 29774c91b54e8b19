#pragma once

#include <string>
#include <string_view>

#include "base/integers.h"

namespace hotline {

constexpr u64 one_millisecond = 1'000'000;
constexpr u64 one_second = 1000 * one_millisecond;

// "250ms", "1.5s", "10m", "2h" or "30d", in nanoseconds and above zero. A bare number is in units
// of `bare_unit` nanoseconds, and is refused if that is zero. Throws Error.
u64 parse_duration(std::string_view text, u64 bare_unit = 0);

// "512K", "1.5G" or "100MB", in powers of 1024 as in perf, and above zero. A bare number is in
// units of `bare_unit` bytes, and is refused if that is zero. Throws Error.
u64 parse_byte_size(std::string_view text, u64 bare_unit = 0);

// "12 KB", "3.4 MB".
std::string byte_size_text(u64 bytes);

// "1 sample", "2 samples".
std::string counted(u64 count, std::string_view noun);

}  // namespace hotline
