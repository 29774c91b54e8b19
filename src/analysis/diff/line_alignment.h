#pragma once

#include <map>

#include "base/integers.h"

namespace hotline::analysis {

// The lines of one function that have code, and how many bytes each has.
using LineSizes = std::map<u32, u32>;

// The new number of each old line that is still there.
//
// The old source is rarely at hand, so the code has to tell. An edit moves all the lines after it
// by the same distance, and mostly leaves their code the same size. So this finds the pairing, in
// order, that has the most lines of equal size and the fewest changes of distance.
std::map<u32, u32> align_lines(const LineSizes& before, const LineSizes& after);

}  // namespace hotline::analysis
