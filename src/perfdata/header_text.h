#pragma once

#include <string>

#include "perfdata/file_header.h"
#include "records/run_description.h"

namespace hotline::perfdata {

// What perf's --header prints: printable lines that start with '#'.
std::string header_text(const FileHeader& header, const records::RunDescription& run);

}  // namespace hotline::perfdata
