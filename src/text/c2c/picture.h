#pragma once

#include "text/c2c/layout.h"

namespace hotline::text::c2c {

// The letter that stands for a field in the picture.
char letter_of(size_t field);

// A line's bytes, a column each: which field each is in, and what each thread does to it.
//
//                    0        8        16       24       32       40       48       56
//   fields           AAAAAAAA BBBBBBBB ........ ........ ........ ........ ........ ........
//   4711 reader      rrrrrrrr ........ ........ ........ ........ ........ ........ ........
//   4712 writer      ........ WWWWWWWW ........ ........ ........ ........ ........ ........
Rows draw_picture(const analysis::c2c::Line& line, u32 line_size, size_t width);

}  // namespace hotline::text::c2c
