// Inline chains, files and lines against llvm-symbolizer.

#include <filesystem>
#include <random>

#include "base/parallel.h"
#include "base/string_tools.h"
#include "modules_fixture.h"

namespace hotline::binary::symbolizer {
namespace {

constexpr size_t address_count = 20'000;

std::vector<ElfAddress> random_code_addresses(const Module& module) {
  const std::vector<const Symbol*> functions = module.functions();
  std::vector<double> sizes;
  sizes.reserve(functions.size());
  for (const Symbol* function : functions) sizes.push_back(static_cast<double>(function->size));
  std::discrete_distribution<size_t> by_size(sizes.begin(), sizes.end());
  std::mt19937 random(4);
  std::vector<ElfAddress> addresses(address_count);
  for (ElfAddress& address : addresses) {
    const Symbol& function = *functions[by_size(random)];
    address = function.start + random() % function.size;
  }
  return addresses;
}

// llvm-symbolizer takes the outermost name from the symbol table, so that one is left out here.
std::string describe_chain(const std::vector<SourceFrame>& frames) {
  std::string text;
  for (const SourceFrame& frame : frames) {
    text += fmt::format("{} {}:{}\n", &frame == &frames.back() ? "" : frame.function,
                        std::filesystem::path(frame.file).lexically_normal().string(), frame.line);
  }
  return text;
}

// Each frame is a name and a "file:line:column", and a blank line ends each chain.
std::vector<SourceFrame> take_chain(std::string_view& output) {
  std::vector<SourceFrame> frames;
  for (std::string_view function; !(function = take_line(output)).empty();) {
    const std::vector<std::string_view> place = split(take_line(output), ':');
    if (place.front() != "??") frames.push_back({function, place[0], *parse_number<u32>(place[1])});
  }
  // With no DWARF there, it makes do with the symbol table's name of the file.
  if (frames.size() == 1 && frames[0].line == 0 && base_name(frames[0].file) == frames[0].file)
    return {};
  return frames;
}

void expect_agreement(const std::string& path) {
  TestModules modules({.demangle = false});
  const Module& module = modules.map(path);
  const std::vector<ElfAddress> addresses = random_code_addresses(module);
  std::string input;
  for (const ElfAddress address : addresses) input += fmt::format("{:#x}\n", address.value);
  const TempDir folder;
  const std::string output = output_of({"llvm-symbolizer-19", "--no-demangle", "--obj", path},
                                       {.input = folder.write("addresses", input)});

  std::vector<std::vector<SourceFrame>> ours(addresses.size());
  parallel_for(ours.size(),
               [&](size_t index, size_t) { ours[index] = module.source_at(addresses[index]); });
  std::vector<std::string> differences;
  size_t inlined = 0;
  std::string_view rest = output;
  for (size_t index = 0; index < addresses.size(); ++index) {
    inlined += ours[index].size() > 1 ? 1 : 0;
    const std::string expected = describe_chain(take_chain(rest));
    if (describe_chain(ours[index]) == expected) continue;
    differences.push_back(fmt::format("{:#x}:\n{}llvm-symbolizer:\n{}", addresses[index].value,
                                      describe_chain(ours[index]), expected));
  }
  fmt::print("{} of {} addresses differ\n", differences.size(), address_count);
  EXPECT_LE(differences.size(), address_count / 1000) << differences.front() << differences.back();
  EXPECT_GT(inlined, address_count / 4);
}

Lack debug_package(const std::string& path, const std::string& package) {
  const bool has_it = TestModules().map(path).separate_debug_file() != nullptr;
  return has_it ? Lack() : package + " is not installed";
}

TEST(Symbolizer, AgreesOnPython) {
  NEEDS(program("llvm-symbolizer-19"));
  if (const Lack lack = debug_package(debian_python(), "python3-dbg"))
    GTEST_SKIP() << "skipped because " << *lack;
  expect_agreement(debian_python());
}

TEST(Symbolizer, AgreesOnCpp) {
  NEEDS(program("llvm-symbolizer-19"));
  expect_agreement(build_program("names/containers.cpp"));
}

TEST(SlowSymbolizer, AgreesOnCeph) {
  NEEDS(program("llvm-symbolizer-19"));
  const std::string path = "/usr/lib/x86_64-linux-gnu/ceph/libceph-common.so.2";
  if (const Lack lack = debug_package(path, "librados2-dbg"))
    GTEST_SKIP() << "skipped because " << *lack;
  expect_agreement(path);
}

}  // namespace
}  // namespace hotline::binary::symbolizer
