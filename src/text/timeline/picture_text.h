#pragma once

#include "analysis/timeline/picture.h"
#include "text/styled_text.h"

namespace hotline::text {

// The lines of a picture. Each has one span for each column, and none has a label.

// Seconds from the start of the run.
StyledLine time_axis(const analysis::Picture& picture);
// Blocks as high as the lane is busy, in the colour of the function that ran.
StyledLine lane_bars(const analysis::Picture& picture, size_t lane);
// The names of those functions, or waits, where there is room. These are not one span a column.
StyledLine lane_captions(const analysis::Picture& picture, size_t lane);

// How many characters a column of the heat map takes, if `width` are at hand.
size_t heat_cell_width(const analysis::HeatMap& map, size_t width);
StyledLine heat_row(const analysis::HeatMap& map, size_t row, size_t width);
std::string heat_axis(const analysis::Picture& picture, size_t width);
std::string heat_row_label(const analysis::HeatMap& map, size_t row);

// "2.014 to 2.195 s"
std::string range_text(profile::TimeRange range, u64 run_start);

// All of it, for printing.
std::vector<StyledLine> lay_out_picture(const analysis::Picture& picture, size_t label_width);

}  // namespace hotline::text
