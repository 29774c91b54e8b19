#pragma once

#include <string>

#include "analysis/annotation/annotation.h"
#include "text/annotation/listing_style.h"

namespace hotline::text {

// A function's source, with the cost of each line: the listing of one that has no machine code.
std::string source_listing(const analysis::Annotation& annotation, const ListingStyle& style);

// A line's cost with its callees and without them, for each event. Empty if it has none.
std::string source_costs(const analysis::Annotation& annotation, analysis::PlaceIndex place,
                         const ListingStyle& style);
std::string source_costs_heading(const analysis::Annotation& annotation, const ListingStyle& style);
// The largest of those shares.
double source_heat(const analysis::Annotation& annotation, analysis::PlaceIndex place,
                   const ListingStyle& style);

}  // namespace hotline::text
