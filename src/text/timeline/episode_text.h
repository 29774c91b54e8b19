#pragma once

#include "analysis/timeline/episodes.h"
#include "base/notices.h"
#include "text/styled_text.h"

namespace hotline::text {

// "keysCommand: 4 bursts of 180 ms, every 2.0 s". Raw.
std::string episodes_text(const analysis::Activity& activity, const analysis::Episodes& episodes);

struct ProcessLine {
  StyledLine text;
  u32 process = analysis::Activity::none;  // For the heading, and the note on what is left out.
};

// Each process under its parent, with its start, length and CPU time. Of more than `most`, those
// with the most CPU time are kept.
std::vector<ProcessLine> lay_out_process_tree(const analysis::Activity& activity, size_t most);

std::string timeline_json(const analysis::Activity& activity,
                          std::span<const analysis::Episodes> episodes,
                          const std::vector<Notice>& notices);

}  // namespace hotline::text
