#pragma once

#include <string>

#include "export/subject.h"

namespace hotline::exports {

// A flame graph of the subject's first event, by thread name. It has no script, so it looks the
// same wherever pictures are shown.
std::string flame_graph_svg(const Subject& subject);

}  // namespace hotline::exports
