#include "large_machine/workload.h"

#include <algorithm>

#include <fmt/format.h>
#include <sys/mman.h>

#include "base/error.h"
#include "binary/file_search.h"

namespace hotline::bench {
namespace {

constexpr size_t programs = Workload::services + Workload::tools;
constexpr size_t objects = 2000;
constexpr size_t objects_in_a_tool = 3;
constexpr size_t libraries_in_a_service = 10;
constexpr size_t stacks_in_a_program = 100'000 / programs;
constexpr size_t shallowest = 12;
constexpr size_t deepest = 28;

constexpr u32 functions_in_an_object = 128;
constexpr u32 function_bytes = 256;
constexpr u32 object_spacing = 1 << 20;

}  // namespace

Workload::Workload(const std::filesystem::path& object, const std::filesystem::path& folder)
    : programs_(programs) {
  const auto file = binary::FileSearch().try_place(
      {.path = object}, [](const auto& /*file*/) { return std::nullopt; });
  if (!file) throw Error("cannot read " + object.string(), "build the target large_machine");
  build_id_ = file->build_id();
  code_offset_ = file->find_section(".text")->offset;

  for (size_t index = 0; index < objects; ++index) {
    paths_.push_back(folder / fmt::format("object{}.so", index));
    std::filesystem::create_symlink(object, paths_.back());
    const bool in_tool = index < tools * objects_in_a_tool;
    programs_[in_tool ? services + index % tools : index % services].objects.push_back(index);
  }
  for (Program& service : std::span(programs_).first(services)) {
    for (size_t library = 0; library < libraries_in_a_service; ++library) {
      service.objects.push_back(random_below(objects));
    }
  }
  for (Program& program : programs_) {
    while (program.stacks.size() < stacks_in_a_program) {
      program.stacks.push_back(new_stack(program));
    }
  }
}

// It parts from an earlier stack a few frames above that one's end.
Workload::Stack Workload::new_stack(const Program& program) {
  constexpr size_t most_frames_dropped = 6;
  constexpr u32 call_in_outermost_function = 16;
  const size_t depth = shallowest + random_below(deepest - shallowest + 1);
  Stack made{static_cast<u32>(depth)};
  const std::span<u32> stack = std::span(made.addresses).first(depth);
  stack.back() = call_in_outermost_function;
  size_t shared = 1;
  if (!program.stacks.empty()) {
    const auto earlier = program.stacks[random_below(program.stacks.size())].frames();
    shared = std::min(depth, earlier.size()) - 1 - random_below(most_frames_dropped);
    std::copy_n(earlier.rbegin(), shared, stack.rbegin());
  }
  for (u32& address : stack.first(depth - shared)) {
    const size_t function = 1 + random_below(functions_in_an_object - 1);
    address = random_below(program.objects.size()) * object_spacing + function * function_bytes +
              16 * (1 + random_below(function_bytes / 16 - 1));
  }
  return made;
}

std::vector<records::MmapRecord> Workload::mappings(size_t program) const {
  std::vector<records::MmapRecord> list;
  for (const size_t object : programs_[program].objects) {
    list.push_back({.start = ProcessAddress(list.size() * object_spacing),
                    .size = functions_in_an_object * function_bytes,
                    .offset = code_offset_,
                    .build_id = build_id_,
                    .protection = PROT_READ | PROT_EXEC,
                    .flags = MAP_PRIVATE,
                    .path = paths_[object]});
  }
  return list;
}

const Workload::Stack& Workload::random_stack(size_t program) {
  return programs_[program].stacks[random_below(stacks_in_a_program)];
}

void Workload::drift() {
  Program& program = programs_[random_below(programs)];
  program.stacks[random_below(stacks_in_a_program)] = new_stack(program);
}

}  // namespace hotline::bench
