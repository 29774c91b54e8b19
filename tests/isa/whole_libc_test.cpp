// All of libc's text, against objdump.

#include <gmock/gmock.h>

#include "base/string_tools.h"
#include "isa/disassembler.h"
#include "isa/flow_graph.h"
#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::isa::whole_libc_test {

struct Libc {
  std::string name;
  Architecture architecture;
  std::string tool_prefix;
  std::string path;
};

std::ostream& operator<<(std::ostream& stream, const Libc& libc) { return stream << libc.name; }

struct Expected {
  u64 address;
  std::string_view text;

  // The address in "call 1025b0 <name>", or with `in_comment`, in "lea ... # 27ec0 <name>".
  std::optional<u64> named_address(bool in_comment) const {
    const size_t name = text.find(" <");
    if (name == std::string_view::npos) return std::nullopt;
    if ((text.find("# ") != std::string_view::npos) != in_comment) return std::nullopt;
    const std::string_view before = text.substr(0, name);
    return parse_hex(before.substr(before.find_last_of(" \t,") + 1));
  }
};

std::vector<Expected> parse_objdump(std::string_view listing) {
  std::vector<Expected> instructions;
  while (!listing.empty()) {
    const std::string_view line = take_line(listing);
    const size_t colon = line.find(":\t");
    if (colon == std::string_view::npos) continue;
    instructions.push_back({*parse_hex(trim(line.substr(0, colon))), line.substr(colon + 2)});
  }
  return instructions;
}

// The decoder that charges timer samples is another one, and knows only bit patterns on arm64.
void expect_flow_graph_to_agree(Architecture architecture, Bytes code,
                                const std::vector<Instruction>& decoded) {
  if (!FlowGraph::can_decode(architecture)) return;
  const FlowGraph graph(architecture, code, decoded.front().address);
  ASSERT_EQ(graph.size(), decoded.size());
  for (size_t index = 0; index < graph.size(); ++index) {
    const Instruction& theirs = decoded[index];
    if (theirs.mnemonic.starts_with("xbegin") || theirs.mnemonic.starts_with("xabort") ||
        theirs.mnemonic == "xend") {
      continue;
    }
    ASSERT_EQ(graph[index].flow, theirs.flow) << theirs.mnemonic;
    ASSERT_EQ(graph[index].target(), theirs.target) << theirs.mnemonic;
    if (theirs.mnemonic.find("div") != std::string::npos || theirs.mnemonic == "dmb" ||
        theirs.mnemonic.starts_with("lock")) {
      ASSERT_EQ(graph[index].latency, Latency::slow) << theirs.mnemonic << theirs.operands;
    }
  }
}

class SlowWholeLibc : public testing::TestWithParam<Libc> {};

TEST_P(SlowWholeLibc, HasObjdumpsBoundariesAndTargets) {
  const Libc& libc = GetParam();
  NEEDS(file(libc.path));
  NEEDS(program(libc.tool_prefix + "objdump"));
  const test::TempDir folder;
  test::output_of(
      {libc.tool_prefix + "objcopy", "-Obinary", "-j.text", libc.path, folder / "text"});
  const std::string listing = test::output_of(
      {libc.tool_prefix + "objdump", "-dz", "-j.text", "--no-show-raw-insn", libc.path});
  const std::vector<Expected> expected = parse_objdump(listing);
  ASSERT_GT(expected.size(), 200'000);

  const std::vector<Instruction> decoded = disassemble(
      libc.architecture, bytes_of(folder.read("text")), ElfAddress(expected.front().address));
  size_t targets = 0;
  size_t data = 0;
  for (size_t index = 0; index < expected.size(); ++index) {
    const Instruction& ours = decoded.at(index);
    const Expected& theirs = expected[index];
    ASSERT_EQ(ours.address.value, theirs.address) << "after " << expected[index - 1].text;
    ASSERT_NE(ours.mnemonic, ".byte") << theirs.text;
    if (const auto target = theirs.named_address(false);
        target && !ours.mnemonic.starts_with("adr")) {
      ASSERT_EQ(ours.target.value_or(ours.data.value_or(ElfAddress())).value, *target)
          << theirs.text;
      ++targets;
    }
    if (const auto address = theirs.named_address(true); address && ours.data) {
      ASSERT_EQ(ours.data->value, *address) << theirs.text;
      ++data;
    }
  }
  EXPECT_EQ(decoded.size(), expected.size());
  expect_flow_graph_to_agree(libc.architecture, bytes_of(folder.read("text")), decoded);
  EXPECT_GT(targets, 40'000);
  if (libc.architecture == Architecture::x86_64 || libc.architecture == Architecture::riscv64) {
    EXPECT_GT(data, 4000);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Slow, SlowWholeLibc,
    testing::Values(Libc{"x86_64", Architecture::x86_64, "x86_64-linux-gnu-",
                         "/usr/lib/x86_64-linux-gnu/libc.so.6"},
                    Libc{"i386", Architecture::x86_32, "x86_64-linux-gnu-", "/usr/lib32/libc.so.6"},
                    Libc{"arm64", Architecture::arm64, "aarch64-linux-gnu-",
                         "/usr/aarch64-linux-gnu/lib/libc.so.6"},
                    Libc{"riscv64", Architecture::riscv64, "riscv64-linux-gnu-",
                         "/usr/riscv64-linux-gnu/lib/libc.so.6"}),
    testing::PrintToStringParamName());

}  // namespace hotline::isa::whole_libc_test
