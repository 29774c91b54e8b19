#include "binary/cache_layout.h"

#include <cstdlib>

#include <fmt/format.h>

namespace hotline::binary {

std::string cache_folder(const SymbolOptions& options) {
  if (!options.cache_folder.empty()) return options.cache_folder;
  const char* home = std::getenv("HOME");
  return home != nullptr && *home != '\0' ? fmt::format("{}/.debug", home) : ".debug";
}

std::string build_id_link(const BuildId& id) { return ".build-id/" + id.hex().insert(2, "/"); }

Place cached_file(const SymbolOptions& options, const BuildId& id, std::string_view entry) {
  return {.path = fmt::format("{}/{}/{}", cache_folder(options), build_id_link(id), entry)};
}

}  // namespace hotline::binary
