#pragma once

#include <optional>
#include <string>

#include "analysis/annotation/annotation.h"
#include "text/annotation/listing_style.h"

namespace hotline::text {

// `annotate --stdio2`: the screen's layout.
std::string screen_listing(const analysis::Annotation& annotation, const ListingStyle& style);

// What the P key writes.
std::string annotation_dump(const analysis::Annotation& annotation, const ListingStyle& style);

// `annotate --stdio`: every instruction with its address and a cost. With `locations`, the warm
// ones also say which line they come from.
std::string plain_listing(const analysis::Annotation& annotation, ListingStyle style,
                          bool locations);

// `annotate --print-line`: the warm source lines, by share.
std::string line_summary(const analysis::Annotation& annotation, const ListingStyle& style);

// For `top --stdio`: each instruction with at least `least_percent`, and three rows of lead-in. It
// takes no more than `most_rows` lines in all, and says how many such instructions did not fit.
std::string hot_excerpt(const analysis::Annotation& annotation, ListingStyle style,
                        double least_percent, std::optional<size_t> most_rows);

}  // namespace hotline::text
