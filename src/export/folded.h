#pragma once

#include <string>

#include "export/subject.h"

namespace hotline::exports {

// A line for each distinct stack, in order of names: "thread;outermost;...;innermost SAMPLES". The
// format has room for one count, so the subject's events are added up.
std::string folded_stacks(const Subject& subject);

}  // namespace hotline::exports
