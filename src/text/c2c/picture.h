#pragma once

#include "text/c2c/layout.h"

namespace hotline::text::c2c {

// The letter that stands for a field in the picture.
char letter_of(size_t field);

// A row of the picture: a thread, or where there are many, all that use the same bytes alike.
struct Pattern {
  const analysis::c2c::ThreadUse* first;
  size_t threads = 1;
};

std::vector<Pattern> patterns_of(const analysis::c2c::Line& line);
// "4711 reader", or "4711 and 15 more". Printable.
std::string label_of(const Pattern& pattern);

// A line's bytes, a column each: which field each is in, and what each thread does to it.
//
//                    0        8        16       24       32       40       48       56
//   fields           AAAAAAAA BBBBBBBB ........ ........ ........ ........ ........ ........
//   4711 reader      rrrrrrrr ........ ........ ........ ........ ........ ........ ........
//   4712 writer      ........ WWWWWWWW ........ ........ ........ ........ ........ ........
Rows draw_picture(const analysis::c2c::Line& line, u32 line_size, size_t width);

}  // namespace hotline::text::c2c
