#pragma once

#include <functional>
#include <string_view>

#include "analysis/annotation/listing.h"
#include "profile/snapshot.h"

namespace hotline::analysis {

// Says which objects' functions are of interest. An empty one accepts all.
using ModuleFilter = std::function<bool(const binary::Module&)>;

// The function that the user means by `name`: its name as shown or as linked, or the last parts of
// a qualified one, with `@0xADDRESS` where that is not enough. Functions with samples come before
// those that are only on a stack, and they before the rest of the sampled objects' functions.
// Throws Error with the nearest names if there is none, or the candidates if there are several.
FunctionRef find_function(const profile::Snapshot& snapshot, std::string_view name,
                          const ModuleFilter& accepts = {});

}  // namespace hotline::analysis
