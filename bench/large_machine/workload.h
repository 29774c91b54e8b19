#pragma once

#include <array>
#include <filesystem>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "records/side_band.h"

namespace hotline::bench {

// The programs of the made-up machine: 2,000 objects, and 100,000 stacks of mean depth 20.
class Workload {
 public:
  static constexpr size_t services = 190;  // The programs before these run all day,
  static constexpr size_t tools = 10;      // and these for a few milliseconds.
  static constexpr u64 frame_bytes = 256;

  struct alignas(64) Stack {
    u32 depth = 0;
    std::array<u32, 31> addresses{};  // Innermost first.

    std::span<const u32> frames() const { return std::span(addresses).first(depth); }
  };

  // Makes the objects in `folder`, as links to the build of object.s.
  Workload(const std::filesystem::path& object, const std::filesystem::path& folder);

  // Addresses are from wherever a process has put its program.
  std::vector<records::MmapRecord> mappings(size_t program) const;
  // All of a program's stacks are equally likely, which is the hardest case.
  const Stack& random_stack(size_t program);

  // Replaces a stack by a new one, as when the work of a service drifts.
  void drift();

  size_t random_below(size_t limit) { return random_() % limit; }

 private:
  struct Program {
    std::vector<size_t> objects;
    std::vector<Stack> stacks;
  };

  Stack new_stack(const Program& program);

  std::minstd_rand random_;
  std::vector<std::string> paths_;
  BuildId build_id_;
  FileOffset code_offset_;
  std::vector<Program> programs_;
};

}  // namespace hotline::bench
