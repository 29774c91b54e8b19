#include "unwind/unset_frame.h"

#include <gmock/gmock.h>

namespace hotline::unwind::unset_frame_test {

constexpr ElfAddress function_start(0x2000'0000);

class CompiledFunction : public binary::Module {
 public:
  explicit CompiledFunction(std::vector<u8> code)
      : Module({}, binary::ModuleKind::jit, "jit", "jit"),
        code_(std::move(code)),
        function_{.start = function_start, .size = code_.size()} {}

  const binary::Symbol* function_at(ElfAddress address) const override {
    return function_.contains(address) ? &function_ : nullptr;
  }
  Lookup<ByteBuffer> read_code(ElfAddress start, u64 /*size*/) const override {
    if (!function_.contains(start)) return Miss{"no code"};
    const Bytes rest = Bytes(code_).subspan(start - function_start);
    return ByteBuffer(rest.begin(), rest.end());
  }

 private:
  std::vector<u8> code_;
  binary::Symbol function_;
};

// V8 starts with a branch to a builtin, which may lie on either side of the function.
TEST(UnsetFrame, ABranchOutOfAPrologueIsNoLoop) {
  for (const u8 top_byte : {u8{0x10}, u8{0xf0}}) {
    // jne far away; push %rbp
    const CompiledFunction function({0x0f, 0x85, 0, 0, 0, top_byte, 0x55});
    EXPECT_TRUE(rule_for_unset_frame(function, function_start)) << int{top_byte};
  }
}

TEST(UnsetFrame, AFunctionThatLoopsHasItsFrame) {
  // nop; jne back to it; ret
  const CompiledFunction function({0x90, 0x75, 0xfd, 0xc3});
  EXPECT_FALSE(rule_for_unset_frame(function, function_start));
}

}  // namespace hotline::unwind::unset_frame_test
