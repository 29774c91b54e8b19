#pragma once

#include <string>

#include "export/subject.h"

namespace hotline::exports {

// A line for each distinct stack, in order of names: "thread;outermost;...;innermost WEIGHT". That
// is the number of samples if those give the right shares, and otherwise the sum of their periods.
// The format has room for one weight, so the subject's events are added up.
std::string folded_stacks(const Subject& subject);

}  // namespace hotline::exports
