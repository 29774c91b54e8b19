#pragma once

#include <span>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "analysis/missing_names.h"

namespace hotline::text {

// "No names for 12.50% of the samples, in libfoo.so (/usr/lib/libfoo.so)". Raw.
std::string missing_headline(const analysis::Missing& missing);

// The note that closes text output, with every line behind "# ". Empty if nothing is missing.
std::string missing_names_note(std::span<const analysis::Missing> list);

nlohmann::ordered_json missing_names_json(std::span<const analysis::Missing> list);

}  // namespace hotline::text
