#pragma once

#include <string_view>
#include <vector>

#include "base/bytes.h"

namespace hotline::capture {

// The name of each type in BTF data, by its id, as far as the kinds are known. Functions are types
// too. The names point into `btf`. Throws Malformed.
std::vector<std::string_view> btf_names(Bytes btf);

}  // namespace hotline::capture
