#include "text/annotation/dump_file_name.h"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "base/integers.h"

namespace hotline::text {

std::string dump_file_name(std::string_view symbol) {
  constexpr size_t longest_stem = 160;
  std::string stem(symbol.substr(0, longest_stem));
  std::ranges::replace_if(
      stem, [](char byte) { return byte == '/' || byte < ' ' || byte > '~'; }, '_');
  // Neither hidden, nor taken for an option.
  if (stem.empty() || stem.front() == '.' || stem.front() == '-') stem.insert(0, "_");
  if (stem != symbol) {
    stem += fmt::format("-{:08x}", static_cast<u32>(std::hash<std::string_view>()(symbol)));
  }
  return stem + ".annotation";
}

}  // namespace hotline::text
