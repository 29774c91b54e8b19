#pragma once

// An archive is its members, each a zstd frame, and then an index of them in the same order:
//
//   magic  member...  (IndexEntry name)...  offset of the index  magic
//
// A name is only a key. No file is ever made or sought under it.

#include <string>
#include <string_view>

#include "base/integers.h"

namespace hotline::archive {

constexpr std::string_view magic = "HOTLARC1";

struct IndexEntry {
  u64 stored_size = 0;
  u64 size = 0;
  i64 modified_ns = 0;
  u64 name_size = 0;
};

constexpr size_t most_members = 100'000;
constexpr u64 largest_index = 64 << 20;
// A member that would shrink by more is padded, so a small archive cannot fill a disk.
constexpr u64 greatest_expansion = 1000;

// Each starts the names of one kind of member.
namespace section {
constexpr std::string_view cache = "cache:";     // By its path in a build-id cache.
constexpr std::string_view files = "file:";      // By its path on the sampled machine.
constexpr std::string_view sources = "source:";  // By its path in the debug information.
}  // namespace section

// A recording of `perf record --threads` has several parts, and any other has only part 0.
inline std::string recording_part(size_t number) { return "recording:" + std::to_string(number); }

}  // namespace hotline::archive
