#include "binary/cache_layout.h"

#include <array>
#include <cstdlib>

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

namespace hotline::binary {

namespace {

const char* home_in_environment() {
  const char* home = std::getenv("HOME");
  return home != nullptr && *home != '\0' ? home : nullptr;
}

// Services and `env -i` have no HOME.
std::string home_of_user() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 16384> buffer;
  getpwuid_r(geteuid(), &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr && access(found->pw_dir, X_OK) == 0 ? found->pw_dir : "";
}

}  // namespace

std::string cache_folder(const SymbolOptions& options) {
  if (!options.cache_folder.empty()) return options.cache_folder;
  const std::string home =
      home_in_environment() != nullptr ? home_in_environment() : home_of_user();
  return home.empty() ? "" : home + "/.debug";
}

std::string build_id_link(const BuildId& id) { return ".build-id/" + id.hex().insert(2, "/"); }

std::string path_in_cache(const BuildId& id, std::string_view entry) {
  return fmt::format("{}/{}", build_id_link(id), entry);
}

Place cached_file(const SymbolOptions& options, const BuildId& id, std::string_view entry) {
  const auto in = [&](std::string_view folder) {
    return Place{.path = fmt::format("{}/{}", folder, path_in_cache(id, entry))};
  };
  // With no HOME, perf and version 1 of the cache use the working directory.
  const bool may_be_here = options.cache_folder.empty() && home_in_environment() == nullptr;
  const std::string folder = cache_folder(options);
  return in(folder.empty() || (may_be_here && in(".debug").open()) ? ".debug" : folder);
}

}  // namespace hotline::binary
