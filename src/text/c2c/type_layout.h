#pragma once

#include <string>
#include <vector>

#include "analysis/c2c/type_profile.h"
#include "text/styled_text.h"

namespace hotline::text::c2c {

// "41.0% of sampled time is in 3 structures"
std::string summary_of(const analysis::c2c::TypeProfile& profile);

// A heading, and the structure's members with their heat, its holes and where cache lines begin.
std::vector<StyledLine> lay_out_type(const analysis::c2c::TypeProfile& profile, size_t index,
                                     size_t width);

}  // namespace hotline::text::c2c
