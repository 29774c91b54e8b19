#pragma once

#include "analysis/annotation/listing.h"
#include "profile/snapshot.h"

namespace hotline::analysis {

// A runtime's function has no machine code. Its listing has one empty instruction for its first
// line and for each that was sampled, which calls the heaviest callee of that line.
std::vector<ListedInstruction> sampled_lines_of(const profile::Snapshot& snapshot,
                                                FunctionRef function);

}  // namespace hotline::analysis
