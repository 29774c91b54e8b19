#include "isa/disassembler.h"

#include <random>

#include <gmock/gmock.h>

#include "base/error.h"

namespace hotline::isa::disassembler_test {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr ElfAddress start(0x1000);

std::vector<Instruction> decode_x86(const ByteBuffer& code, Syntax syntax = Syntax::att) {
  return disassemble(Architecture::x86_64, code, start, syntax);
}

std::vector<Instruction> decode_words(Architecture architecture, const std::vector<u32>& words) {
  return disassemble(architecture, PackedArray<u32>(std::span(words)).bytes(), start);
}

TEST(Disassembler, ReadsX86ControlFlowInBothSyntaxes) {
  // je +2; jmp -4; call +0x10; notrack jmp *%rax; call *%rbx; rep ret
  const ByteBuffer code{0x74, 0x02, 0xeb, 0xfc, 0xe8, 0x10, 0,    0,
                        0,    0x3e, 0xff, 0xe0, 0xff, 0xd3, 0xf3, 0xc3};
  for (const Syntax syntax : {Syntax::att, Syntax::intel}) {
    std::vector<std::pair<Flow, u64>> found;
    for (const Instruction& instruction : decode_x86(code, syntax)) {
      found.emplace_back(instruction.flow, instruction.target.value_or(ElfAddress()).value);
    }
    const decltype(found) expected{{Flow::conditional_jump, 0x1004},
                                   {Flow::jump, 0x1000},
                                   {Flow::call, 0x1019},
                                   {Flow::jump, 0},
                                   {Flow::call, 0},
                                   {Flow::ret, 0}};
    EXPECT_EQ(found, expected);
  }
}

TEST(Disassembler, JoinsLockToItsInstructionAndFindsItsData) {
  const ByteBuffer code{0xf0, 0x0f, 0xb1, 0x15, 0xf0, 0xff, 0xff, 0xff};
  const std::vector<Instruction> att = decode_x86(code);
  ASSERT_EQ(att.size(), 1);
  EXPECT_EQ(att[0].mnemonic, "lock cmpxchgl");
  EXPECT_EQ(att[0].operands, "%edx, -0x10(%rip)");
  EXPECT_EQ(att[0].data, ElfAddress(0xff8));
  const std::vector<Instruction> intel = decode_x86(code, Syntax::intel);
  EXPECT_EQ(intel[0].operands, "dword ptr [rip - 0x10], edx");
  EXPECT_EQ(intel[0].data, ElfAddress(0xff8));
}

TEST(Disassembler, TakesNeitherAnImmediateNorASegmentOffsetForData) {
  // mov $0x4000,%eax; mov %fs:0x28,%rax; mov %gs:0x10(%rip),%eax
  const ByteBuffer code{0xb8, 0, 0x40, 0,    0,    0x64, 0x48, 0x8b, 0x04, 0x25, 0x28,
                        0,    0, 0,    0x65, 0x8b, 0x05, 0x10, 0,    0,    0};
  for (const Syntax syntax : {Syntax::att, Syntax::intel}) {
    for (const Instruction& instruction : decode_x86(code, syntax)) {
      EXPECT_FALSE(instruction.data) << instruction.operands;
    }
  }
}

TEST(Disassembler, FindsAbsoluteDataAndWrapsTargetsOnI386) {
  const ByteBuffer code{0xa1, 0x10, 0xc0, 0x04, 0x08, 0xe8, 0x00, 0xe0, 0xff, 0xff};
  for (const Syntax syntax : {Syntax::att, Syntax::intel}) {
    const auto instructions = disassemble(Architecture::x86_32, code, start, syntax);
    EXPECT_EQ(instructions.at(0).data, ElfAddress(0x804c010));
    EXPECT_EQ(instructions.at(1).target, ElfAddress(0xfffff00a));
  }
}

TEST(Disassembler, ShowsUndecodableBytesAndGoesOn) {
  const std::vector<Instruction> instructions = decode_x86({0x06, 0x90, 0xe8});
  ASSERT_EQ(instructions.size(), 3);
  EXPECT_EQ(instructions[0].mnemonic + " " + instructions[0].operands, ".byte 0x06");
  EXPECT_EQ(instructions[1].mnemonic, "nop");
  EXPECT_EQ(instructions[2].operands, "0xe8");
  EXPECT_FALSE(instructions[0].data);
}

TEST(Disassembler, JoinsArm64AddressesOnlyWhileThePageIsSure) {
  constexpr u32 adrp_x1_next_page = 0xb0000001;
  constexpr u32 add_x1_x1_0x3a0 = 0x910e8021;
  constexpr u32 mov_w1_0 = 0x52800001;
  constexpr u32 cbz_x0_back_one = 0xb4ffffe0;
  const auto joined = decode_words(Architecture::arm64, {adrp_x1_next_page, add_x1_x1_0x3a0});
  EXPECT_EQ(joined[0].operands, "x1, 0x2000");
  EXPECT_EQ(joined[1].data, ElfAddress(0x23a0));

  EXPECT_FALSE(
      decode_words(Architecture::arm64, {adrp_x1_next_page, mov_w1_0, add_x1_x1_0x3a0})[2].data);
  const auto entered =
      decode_words(Architecture::arm64, {adrp_x1_next_page, add_x1_x1_0x3a0, cbz_x0_back_one});
  EXPECT_EQ(entered[2].target, ElfAddress(0x1004));
  EXPECT_EQ(entered[2].operands, "x0");
  EXPECT_FALSE(entered[1].data);
}

TEST(Disassembler, JoinsRiscvFarCalls) {
  constexpr u32 auipc_ra_minus_one_page = 0xfffff097;
  constexpr u32 jalr_0x10_ra = 0x010080e7;
  const auto instructions =
      decode_words(Architecture::riscv64, {auipc_ra_minus_one_page, jalr_0x10_ra});
  EXPECT_EQ(instructions[1].flow, Flow::call);
  EXPECT_EQ(instructions[1].target, ElfAddress(0x10));
}

TEST(Disassembler, CoversAnyBytesExactlyOnce) {
  std::mt19937 random(1);
  ByteBuffer code(20'001);
  for (u8& byte : code) byte = static_cast<u8>(random());
  for (const Architecture architecture :
       {Architecture::x86_64, Architecture::x86_32, Architecture::arm64, Architecture::riscv64}) {
    ElfAddress next = start;
    for (const Instruction& instruction : disassemble(architecture, code, start)) {
      ASSERT_EQ(instruction.address, next);
      ASSERT_NE(instruction.mnemonic, "");
      next = instruction.end();
    }
    EXPECT_EQ(next - start, code.size());
  }
}

TEST(Disassembler, RefusesOtherArchitectures) {
  EXPECT_THAT([] { disassemble(Architecture::arm32, {}, start); },
              ThrowsMessage<Error>(HasSubstr("cannot disassemble arm")));
}

}  // namespace hotline::isa::disassembler_test
