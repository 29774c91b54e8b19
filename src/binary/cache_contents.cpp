#include "binary/cache_contents.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <tuple>

#include <fmt/format.h>
#include <sys/stat.h>

#include "base/error.h"

namespace hotline::binary {
namespace {

namespace fs = std::filesystem;

fs::path link_in_cache(const fs::path& cache, const std::string& id) {
  return cache / ".build-id" / id.substr(0, 2) / id.substr(2);
}

// The folder of a build, or in the layout of old perfs its one file. Nothing unless the link leads
// to such a place in the cache. `cache` is canonical.
std::optional<fs::path> target_in_cache(const fs::path& cache, const std::string& id) {
  const fs::path link = link_in_cache(cache, id);
  std::error_code gone;
  const fs::path target = fs::canonical(link, gone);
  const fs::path inside = target.lexically_relative(cache);
  const bool is_cached = !gone && fs::canonical(link.parent_path(), gone) == link.parent_path() &&
                         target.filename() == id && !inside.empty() && *inside.begin() != "..";
  return is_cached ? std::optional(target) : std::nullopt;
}

// A folder inside it would be that of another build, whose path happens to lead through this one.
std::vector<fs::path> files_of_build(const fs::path& target) {
  if (!fs::is_directory(target)) return {target};
  std::vector<fs::path> files;
  for (const fs::directory_entry& file : fs::directory_iterator(target)) {
    if (!fs::is_directory(file.symlink_status())) files.push_back(file);
  }
  return files;
}

CachedEntry describe_build(const fs::path& cache, const fs::path& target) {
  const std::string path = target.parent_path().lexically_relative(cache);
  CachedEntry entry{target.filename(), path.starts_with('[') ? path : "/" + path};
  struct stat status{};
  if (lstat(target.c_str(), &status) == 0) entry.last_used = status.st_mtime;
  for (const fs::path& file : files_of_build(target)) {
    if (lstat(file.c_str(), &status) == 0) entry.bytes += status.st_size;
  }
  return entry;
}

Error cannot_in_cache(std::string_view verb, const fs::filesystem_error& error) {
  return Error(
      fmt::format("cannot {} {}: {}", verb, error.path1().string(), error.code().message()),
      "run hotline as the user who owns it, or name another cache with --buildid-dir");
}

}  // namespace

std::vector<CachedEntry> list_cache(const std::string& folder) try {
  std::vector<CachedEntry> entries;
  if (folder.empty() || !fs::exists(fs::path(folder) / ".build-id")) return entries;
  const fs::path cache = fs::canonical(folder);
  for (const fs::directory_entry& start : fs::directory_iterator(cache / ".build-id")) {
    const std::string digits = start.path().filename();
    if (digits.size() != 2 || !start.is_directory()) continue;
    for (const fs::path& link : fs::directory_iterator(start)) {
      const std::optional<fs::path> target =
          target_in_cache(cache, digits + link.filename().string());
      if (target) entries.push_back(describe_build(cache, *target));
    }
  }
  std::ranges::sort(entries, std::greater(), [](const CachedEntry& entry) {
    return std::tie(entry.last_used, entry.bytes, entry.id);
  });
  return entries;
} catch (const fs::filesystem_error& error) {
  throw cannot_in_cache("read", error);
}

void remove_from_cache(const std::string& folder, const CachedEntry& entry) try {
  const fs::path cache = fs::canonical(folder);
  const std::optional<fs::path> target = target_in_cache(cache, entry.id);
  if (!target) return;
  for (const fs::path& file : files_of_build(*target)) fs::remove(file);
  fs::remove(link_in_cache(cache, entry.id));
  std::error_code not_empty;
  for (fs::path empty = *target; empty != cache && !not_empty; empty = empty.parent_path()) {
    fs::remove(empty, not_empty);
  }
} catch (const fs::filesystem_error& error) {
  throw cannot_in_cache("remove", error);
}

u64 total_bytes_of(const std::vector<CachedEntry>& entries) {
  u64 bytes = 0;
  for (const CachedEntry& entry : entries) bytes += entry.bytes;
  return bytes;
}

}  // namespace hotline::binary
