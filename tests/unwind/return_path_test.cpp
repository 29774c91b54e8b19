#include "unwind/return_path.h"

#include <random>

#include "support/objdump.h"
#include "support/programs.h"
#include "support/requirements.h"
#include "unwind/call_frame_table.h"

namespace hotline::test::return_path_test {

using unwind::Rule;

std::vector<ElfAddress> instructions_of(const std::string& path) {
  std::vector<ElfAddress> addresses;
  for (const auto& [address, text] : objdump_lines({"objdump", "-d", "--section=.text", path})) {
    const bool is_padding = text.find("nop") != std::string::npos || text.ends_with("%ax,%ax");
    if (!is_padding) addresses.emplace_back(address);
  }
  return addresses;
}

// The compiler's own CFI is the oracle for rules that are found with neither it nor symbols. The
// order is random, since each search builds on those before it.
void expect_rules_to_match_cfi(const std::string& path) {
  const auto descriptor = std::make_shared<Descriptor>(std::move(*open_regular_file(path)));
  const binary::ElfFile file(
      std::make_unique<binary::InputFile>(binary::Place{.path = path}, descriptor));
  unwind::CallFrameTable table(file, unwind::CallFrameTable::Source::eh_frame,
                               *unwind::abi_of(Architecture::x86_64));
  std::vector<ElfAddress> addresses = instructions_of(path);
  std::ranges::shuffle(addresses, std::mt19937(1));

  unwind::ReturnPaths paths(file);
  size_t compared = 0;
  for (const ElfAddress address : addresses) {
    const std::optional<Rule> found = paths.rule_at(address, false, nullptr);
    const std::optional<Rule> described = table.rule_at(address);
    if (!found || !described || found->cfa_register != described->cfa_register) continue;
    ++compared;
    ASSERT_EQ(found->cfa_offset, described->cfa_offset) << std::hex << address.value;
    for (const unwind::SavedRegister saved : found->saved) {
      const auto same =
          std::ranges::find(described->saved, saved.number, &unwind::SavedRegister::number);
      if (same == described->saved.end()) continue;
      ASSERT_EQ(saved.offset, same->offset) << std::hex << address.value;
    }
  }
  EXPECT_GT(compared, addresses.size() * 3 / 4);
}

TEST(ReturnPaths, AgreeWithTheCfiOfClangsCode) {
  NEEDS(program("clang++-19"));
  expect_rules_to_match_cfi(
      build_program("../../bench/workloads/templates.cpp",
                    {"clang++-19", {"-std=c++20", "-O2", "-shared", "-fPIC"}}));
}

// It lays the cold parts of all functions end to end, and most end in a call that never returns.
TEST(ReturnPaths, AgreeWithTheCfiOfGccsCode) {
  expect_rules_to_match_cfi(build_program("../../bench/workloads/templates.cpp",
                                          {"g++", {"-std=c++20", "-O2", "-shared", "-fPIC"}}));
}

TEST(ReturnPaths, AgreeWithTheCfiOfZlib) {
  const std::string path = "/usr/lib/x86_64-linux-gnu/libz.so.1";
  NEEDS(file(path));
  expect_rules_to_match_cfi(path);
}

}  // namespace hotline::test::return_path_test
