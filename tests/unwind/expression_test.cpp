#include "unwind/expression.h"

#include <dwarf.h>
#include <gtest/gtest.h>

namespace hotline::unwind::expression_test {

// Register 7 is 0x1000, where the stack holds 11 and 22. The CFA is 0x1010.
std::optional<u64> value_of(Expression expression, u64 word_size = 8) {
  for (size_t index = 0; index < expression.size(); ++index) expression[index].position = 3 * index;
  RegisterFile registers;
  registers.set(7, 0x1000);
  const std::vector<u64> words{11, 22};
  const StackCopy stack{0x1000, PackedArray<u64>(std::span(words)).bytes()};
  return evaluate(expression, {registers, stack, word_size, 0x1010});
}

Operation constant(i64 value) { return {DW_OP_consts, static_cast<u64>(value)}; }

TEST(Expression, Computes) {
  const std::tuple<u8, i64, i64, i64> cases[] = {{DW_OP_plus, 7, 2, 9},
                                                 {DW_OP_minus, 7, 2, 5},
                                                 {DW_OP_mul, 7, -2, -14},
                                                 {DW_OP_div, -7, 2, -3},
                                                 {DW_OP_mod, 7, 4, 3},
                                                 {DW_OP_and, 6, 3, 2},
                                                 {DW_OP_or, 6, 3, 7},
                                                 {DW_OP_xor, 6, 3, 5},
                                                 {DW_OP_shl, 1, 3, 8},
                                                 {DW_OP_shl, 1, 64, 0},
                                                 {DW_OP_shr, -1, 63, 1},
                                                 {DW_OP_shra, -8, 99, -1},
                                                 {DW_OP_lt, -1, 0, 1},
                                                 {DW_OP_le, 1, 1, 1},
                                                 {DW_OP_gt, -1, 0, 0},
                                                 {DW_OP_ge, 0, 1, 0},
                                                 {DW_OP_eq, 2, 2, 1},
                                                 {DW_OP_ne, 2, 2, 0},
                                                 {DW_OP_div, INT64_MIN, -1, INT64_MIN},
                                                 {DW_OP_swap, 1, 2, 1},
                                                 {DW_OP_over, 1, 2, 1},
                                                 {DW_OP_drop, 1, 2, 1},
                                                 {DW_OP_dup, 1, 2, 2},
                                                 {DW_OP_neg, 0, 2, -2},
                                                 {DW_OP_not, 0, 0, -1},
                                                 {DW_OP_abs, 0, -5, 5}};
  for (const auto& [code, left, right, result] : cases) {
    EXPECT_EQ(value_of({constant(left), constant(right), {code}}), result) << int{code};
  }
  EXPECT_EQ(value_of({{DW_OP_lit1}, {DW_OP_lit2}, {DW_OP_lit3}, {DW_OP_rot}}), 2);
  EXPECT_EQ(value_of({{DW_OP_lit1}, {DW_OP_lit2}, {DW_OP_lit3}, {DW_OP_pick, 2}}), 1);
  EXPECT_EQ(value_of({constant(-1)}, 4), 0xffffffff);
}

TEST(Expression, ReadsOnlyWhatTheSampleHolds) {
  EXPECT_EQ(value_of({{DW_OP_breg7, 8}, {DW_OP_deref}}), 22);
  EXPECT_EQ(value_of({{DW_OP_bregx, 7, 15}, {DW_OP_deref_size, 1}}), 0);
  EXPECT_EQ(value_of({{DW_OP_call_frame_cfa}, {DW_OP_plus_uconst, u64(-16)}, {DW_OP_deref}}), 11);
  EXPECT_EQ(value_of({{DW_OP_breg7, 9}, {DW_OP_deref}}), std::nullopt);
  EXPECT_EQ(value_of({{DW_OP_breg7, u64(-1)}, {DW_OP_deref}}), std::nullopt);
  EXPECT_EQ(value_of({{DW_OP_breg7}, {DW_OP_deref_size, 16}}), std::nullopt);
  EXPECT_EQ(value_of({{DW_OP_breg6}}), std::nullopt);
  EXPECT_EQ(value_of({{DW_OP_bregx, 1000}}), std::nullopt);
}

TEST(Expression, BranchesButNeverForEver) {
  EXPECT_EQ(value_of({{DW_OP_lit5}, {DW_OP_lit1}, {DW_OP_bra, 3}, {DW_OP_lit6}}), 5);
  EXPECT_EQ(value_of({{DW_OP_lit5}, {DW_OP_lit0}, {DW_OP_bra, 3}, {DW_OP_lit6}}), 6);
  EXPECT_EQ(value_of({{DW_OP_lit5}, {DW_OP_skip, u64(-3)}}), std::nullopt);
  EXPECT_EQ(value_of({{DW_OP_lit5}, {DW_OP_skip, u64(-6)}}), std::nullopt);
}

TEST(Expression, RefusesWhatIsMalformed) {
  EXPECT_EQ(value_of({}), std::nullopt);
  EXPECT_EQ(value_of({{DW_OP_lit1}, {DW_OP_plus}}), std::nullopt);
  EXPECT_EQ(value_of({{DW_OP_lit1}, {DW_OP_lit0}, {DW_OP_div}}), std::nullopt);
  EXPECT_EQ(value_of({{DW_OP_lit1}, {DW_OP_lit0}, {DW_OP_mod}}), std::nullopt);
  EXPECT_EQ(value_of({{DW_OP_lit1}, {DW_OP_lit1}, {DW_OP_call2}}), std::nullopt);
  EXPECT_EQ(value_of(Expression(65, {DW_OP_lit1})), std::nullopt);
}

}  // namespace hotline::unwind::expression_test
