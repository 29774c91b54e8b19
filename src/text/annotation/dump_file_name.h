#pragma once

#include <string>
#include <string_view>

namespace hotline::text {

// "SYMBOL.annotation", made into one short component of a path that no other symbol gives.
std::string dump_file_name(std::string_view symbol);

}  // namespace hotline::text
