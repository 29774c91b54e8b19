#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/annotation/annotator.h"
#include "analysis/c2c/report.h"
#include "export/subject.h"
#include "text/annotation/listing_style.h"

namespace hotline::exports {

struct PageOptions {
  analysis::AnnotatorOptions annotator;
  text::ListingStyle style;  // Without its `source`, the page has no source text.
  std::optional<analysis::c2c::Report> cache_lines;
  std::vector<Notice> notices;
};

// One HTML file that needs no other, and is under 10 MB however large the profile is.
std::string profile_page(const Subject& subject, PageOptions options);

}  // namespace hotline::exports
