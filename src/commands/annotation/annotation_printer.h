#pragma once

#include <vector>

#include "analysis/annotation/annotator.h"
#include "base/notices.h"
#include "text/annotation/listing_style.h"

namespace hotline::commands {

enum class ListingLayout { stdio, stdio2, json };

struct PrintSettings {
  ListingLayout layout = ListingLayout::stdio;
  text::ListingStyle style;
  bool line_summary = false;
  bool verbose = false;
};

// Writes the annotations to standard output. A function that has no code to read is skipped, with a
// notice; but if all are, this throws the Error of the first.
void print_annotations(const profile::SharedSnapshot& snapshot, analysis::Annotator& annotator,
                       const std::vector<analysis::AnnotationRequest>& requests,
                       const PrintSettings& settings, Notices& notices);

}  // namespace hotline::commands
