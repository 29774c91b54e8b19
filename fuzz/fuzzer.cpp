// libFuzzer's entry points, for the target that the variable FUZZ_TARGET names.

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <random>

#include <elf.h>
#include <fmt/format.h>
#include <sched.h>

#include "base/byte_cursor.h"
#include "base/error.h"
#include "base/parallel.h"
#include "binary/blob.h"
#include "fuzz/targets/targets.h"

extern "C" size_t LLVMFuzzerMutate(hotline::u8* data, size_t size, size_t most);

namespace hotline::fuzz {
namespace {

const Target& chosen_target() {
  static const Target& target = []() -> const Target& {
    const char* name = std::getenv("FUZZ_TARGET");
    const auto* found = std::ranges::find(targets, name != nullptr ? name : "", &Target::name);
    if (found != targets.end()) return *found;
    for (const Target& known : targets) fmt::print("{}\n", known.name);
    std::exit(name != nullptr ? EXIT_FAILURE : EXIT_SUCCESS);
  }();
  return target;
}

// Helper threads would slow each input down, and make its coverage vary.
void count_one_usable_cpu() {
  cpu_set_t allowed;
  cpu_set_t one{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  usable_cpus();
  sched_setaffinity(0, sizeof allowed, &allowed);
}

// The section table itself, and the sections whose names hold `wanted`.
std::vector<Bytes> parts_of_elf_file(Bytes file, std::string_view wanted) {
  std::vector<Bytes> parts;
  try {
    ByteCursor cursor(file);
    const auto header = cursor.read<Elf64_Ehdr>();
    cursor.seek(header.e_shoff);
    const auto sections = cursor.read_array<Elf64_Shdr>(header.e_shnum);
    if (header.e_shstrndx >= sections.size()) return parts;
    parts.push_back(sections.bytes());
    const u64 names = sections[header.e_shstrndx].sh_offset;
    for (const Elf64_Shdr section : sections) {
      const std::string_view name = binary::string_at(file, names + section.sh_name);
      if (name.find(wanted) == std::string_view::npos || section.sh_type == SHT_NOBITS) continue;
      cursor.seek(section.sh_offset);
      if (section.sh_size > 0) parts.push_back(cursor.take(section.sh_size));
    }
    return parts;
  } catch (const Malformed&) {
    return parts;
  }
}

// Inserting a byte into an ELF file moves all that follows away from its offset, and the parsers
// then see nothing. So most changes stay inside one section, which keeps its size.
size_t mutate(std::span<u8> input, size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  const std::string_view wanted = chosen_target().sections;
  const bool as_a_whole = wanted.empty() || random() % 8 == 0;
  const auto parts = as_a_whole ? std::vector<Bytes>() : parts_of_elf_file(input, wanted);
  if (parts.empty()) return LLVMFuzzerMutate(input.data(), input.size(), most);
  const Bytes part = parts[random() % parts.size()];
  LLVMFuzzerMutate(input.data() + (part.data() - input.data()), part.size(), part.size());
  return input.size();
}

}  // namespace
}  // namespace hotline::fuzz

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  hotline::fuzz::chosen_target();
  hotline::fuzz::count_one_usable_cpu();
  // libFuzzer counts wall time. This lets `ulimit -t` end a run in good order.
  std::signal(SIGXCPU, [](int) { std::raise(SIGUSR1); });
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(hotline::u8* data, size_t size, size_t most,
                                          unsigned seed) {
  return hotline::fuzz::mutate({data, size}, most, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const hotline::u8* data, size_t size) {
  hotline::fuzz::chosen_target().run({data, size});
  return 0;
}
