#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/annotation/listing.h"
#include "profile/snapshot.h"

namespace hotline::analysis {

// All of an inlined function's samples may have landed just after it, so it is sought in these.
using ChargedSamples = std::function<profile::SharedSnapshot()>;

// The function that the user means by `name`: its name as shown or as linked, or the last parts of
// a qualified one, with `@0xADDRESS` where that is not enough. Sampled user functions, inlined or
// not, come first, then sampled kernel functions, those only on a stack, and the rest of the
// sampled objects'. `objects`, by name or path, narrow the search. Throws Error with the nearest
// names if there is none, or the candidates if there are several.
FunctionRef find_function(const profile::Snapshot& snapshot, std::string_view name,
                          const std::vector<std::string>& objects, const ChargedSamples& charged);

}  // namespace hotline::analysis
