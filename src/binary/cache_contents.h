#pragma once

#include <ctime>
#include <string>
#include <vector>

#include "base/integers.h"

namespace hotline::binary {

// One build in a build-id cache, whether hotline or perf put it there.
struct CachedEntry {
  std::string id;    // In hexadecimal.
  std::string path;  // Of the original, as the cache has it. Raw.
  u64 bytes = 0;
  std::time_t last_used = 0;  // By a recorder.
};

// The most recently used come first. A folder that is not there is empty. Throws Error.
std::vector<CachedEntry> list_cache(const std::string& folder);

// Throws Error. It touches nothing outside `folder`, wherever the links in that lead.
void remove_from_cache(const std::string& folder, const CachedEntry& entry);

u64 total_bytes_of(const std::vector<CachedEntry>& entries);

}  // namespace hotline::binary
