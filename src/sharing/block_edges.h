#pragma once

#include <span>

#include "sharing/spreads.h"

namespace hotline::sharing {

// Marks the lines where one thread's block of an array ends and another's begins.
void mark_block_edges(std::span<Line> lines, std::span<const Visit> visits);

}  // namespace hotline::sharing
