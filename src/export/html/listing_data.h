#pragma once

#include "analysis/annotation/annotation.h"
#include "export/json.h"
#include "text/annotation/listing_style.h"

namespace hotline::exports {

// A `Listing` of web/src/data.js, for the annotation's first event. Without `style.source` it has
// the names of files and the numbers of lines, but no text from them. `hide_addresses` is for the
// kernel's code.
Json listing_data(const analysis::Annotation& annotation, const text::ListingStyle& style,
                  bool hide_addresses);

}  // namespace hotline::exports
