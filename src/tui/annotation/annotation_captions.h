#pragma once

#include <vector>

#include "analysis/annotation/annotation.h"
#include "text/annotation/listing_style.h"
#include "tui/canvas.h"

namespace hotline::tui {

// Above the code: the event, and the function's statistics.
std::vector<Line> statistics_lines(const analysis::Annotation& annotation, int width);

// Beneath it: the instruction's inline chain, innermost first, and what is wrong with the source.
std::vector<Line> origin_lines(const analysis::Annotation& annotation,
                               analysis::InstructionIndex instruction,
                               const text::ListingStyle& listing_style, int width);

// All that those lines may cut short: whole names, full paths and every notice.
std::vector<Line> detail_lines(const analysis::Annotation& annotation,
                               analysis::InstructionIndex instruction, int width);

}  // namespace hotline::tui
