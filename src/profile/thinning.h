#pragma once

#include <vector>

#include "profile/snapshot.h"

namespace hotline::profile {

// Reduces `counts` to about `most`, as if fewer samples had been taken.
//
// Dropping the light ones would starve whatever is spread thin.
// So an event's total is cut into equal steps; a count of a step or more stays as it is, and
// lighter ones are lined up, and the one that completes each step is given the whole step. Any set
// of counts, such as a function's, keeps its expected sum.
void thin(std::vector<Count>& counts, size_t most);

}  // namespace hotline::profile
