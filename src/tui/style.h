#pragma once

#include "text/styled_text.h"

namespace hotline::tui {

namespace style = text::style;
using text::Colour;
using text::Span;
using text::Style;
using Line = text::StyledLine;

}  // namespace hotline::tui
