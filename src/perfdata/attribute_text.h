#pragma once

#include <string>

#include "records/event.h"

namespace hotline::perfdata {

// Every attribute that is set, in perf's words: "type = 1, size = 128, sample_type = IP|TID".
std::string attribute_text(const records::Event& event, std::string_view equals = " = ");

}  // namespace hotline::perfdata
