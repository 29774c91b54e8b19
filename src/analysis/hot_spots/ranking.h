#pragma once

#include "analysis/hot_spots.h"

namespace hotline::analysis {

// Puts the rows in the query's order, as a hierarchy if it asks for one, drops those under its
// limits, and gives the rest their ids.
void rank_rows(HotSpots& spots);

}  // namespace hotline::analysis
