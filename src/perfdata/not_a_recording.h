#pragma once

#include <string>

#include "base/bytes.h"
#include "base/error.h"

namespace hotline::perfdata {

// As far as `start` goes, it is a recording's magic number.
bool starts_like_a_recording(Bytes start);

// Says what the input that begins with `start` is instead, and what to do about it.
Error not_a_recording(const std::string& name, Bytes start);

}  // namespace hotline::perfdata
