#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hotline::analysis {

// Shortens the long parameter lists of overloads to the parameters at which they part ways, with an
// underscore for each of the others:
//
//   (Context const&, Node*, unsigned long)    →  (_, Node*, _)
//   (Context const&, Token*, unsigned long)   →  (_, Token*, _)
//
// Lists that differ still do.
void shorten_parameter_lists(std::vector<std::optional<std::string>>& lists);

// The length of what starts `text` and is `list`, whole or shortened. Zero if there is none.
size_t match_parameter_list(std::string_view list, std::string_view text);

}  // namespace hotline::analysis
