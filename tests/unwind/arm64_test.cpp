#include "support/frames_fixture.h"
#include "support/requirements.h"

namespace hotline::test::arm64_test {

constexpr unsigned link_register = 30;

u64 with_signature(u64 address) { return address | 0x005a'0000'0000'0000; }

class UnwindArm64 : public FramesFixture {
 protected:
  void SetUp() override {
    NEEDS(program("clang-19"));
    load("aarch64", frames_program("arm64"));
    root = at("_start.back");
  }

  u64 root = 0;
};

TEST_F(UnwindArm64, TakesOnlyTheFirstCallerFromTheLinkRegister) {
  EXPECT_EQ(stack_of({.ip = at("leaf"),
                      .stack = {root, junk},
                      .registers = {{link_register, at("plain.back")}}}),
            "_start;plain;leaf");
  EXPECT_EQ(stack_of({.ip = at("plain"), .stack = {junk}, .registers = {{link_register, root}}}),
            "_start;plain");
  EXPECT_EQ(
      stack_of(
          {.ip = at("leaf"), .stack = {junk}, .registers = {{link_register, at("leaf.back")}}}),
      "[truncated];leaf;leaf");
}

TEST_F(UnwindArm64, CompletesAWalkOfFramePointersFromTheLinkRegister) {
  const auto stack_at = [&](const std::string& label, u64 link, u64 walked) {
    RecordingBuilder recording;
    recording.run.machine = "aarch64";
    recording.add_event("cycles", PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER);
    recording.run.events[0].attr.sample_regs_user = u64{1} << link_register;
    recording.map_binary(MadeUpThread::pid, frames_program("arm64"));
    const std::vector<u64> chain{PERF_CONTEXT_USER, at(label), walked};
    const std::vector<u64> registers{link};
    records::SampleRecord sample{{.pid = MadeUpThread::pid, .tid = MadeUpThread::pid}};
    sample.mode = records::CpuMode::user;
    sample.ip = ProcessAddress(at(label));
    sample.callchain = PackedArray<u64>(std::span(chain));
    sample.user_registers = {PERF_SAMPLE_REGS_ABI_64, u64{1} << link_register,
                             PackedArray<u64>(std::span(registers))};
    recording.add_record(sample);
    return read_stacks(recording.write(folder_ / "perf.data")).stacks.at(0);
  };
  EXPECT_EQ(stack_at("leaf", with_signature(at("signing.back")), root), "_start;signing;leaf");
  // Once it is saved, the register holds whatever the last call left there.
  EXPECT_EQ(stack_at("signing.back", at("signing.back"), root), "_start;signing");
}

TEST_F(UnwindArm64, LeavesAFunctionWithoutCfiAtItsReturn) {
  EXPECT_EQ(
      stack_of({.ip = at("thunk.last"), .stack = {junk}, .registers = {{link_register, root}}}),
      "_start;thunk");
}

TEST_F(UnwindArm64, StripsSignatures) {
  EXPECT_EQ(stack_of({at("signing.back"),
                      {junk, with_signature(at("plain.back")), junk, junk, root, junk},
                      slot(0)}),
            "_start;plain;signing");
  EXPECT_EQ(stack_of({.ip = at("signing.signed"),
                      .stack = {junk},
                      .registers = {{link_register, with_signature(root)}}}),
            "_start;signing");

  // With 39-bit addresses, as on Android, the signature starts lower.
  constexpr unsigned stack_pointer = 31;
  EXPECT_EQ(stack_of({.ip = at("signing.back"),
                      .stack = {junk, root | 0x0012'3480'0000'0000, junk, junk},
                      .registers = {{stack_pointer, 0x7f'c000'0000}}}),
            "_start;signing");
}

TEST_F(UnwindArm64, FindsTheStackPointerAgainAfterJitCode) {
  map_jit_code();
  // The JIT frame's record is not at its top.
  const std::vector<u64> jit_frame{slot(4), at("signing.back"), junk, junk};
  std::vector<u64> stack = jit_frame;
  stack.insert(stack.end(), {junk, with_signature(at("plain.back")), junk, junk, root, junk});
  EXPECT_EQ(stack_of({jit_code, stack, slot(0)}), "_start;plain;signing;?");
  EXPECT_EQ(stack_of({jit_code, {junk, at("plain.back"), root, junk}, slot(0)}),
            "[truncated];plain;?");
}

TEST_F(UnwindArm64, GoesPastTheCopyOnlyThroughFrameRecords) {
  const u64 signing = at("signing.back");
  MadeUpThread thread{signing, {slot(4), with_signature(signing)}, slot(0)};
  thread.by_frame_pointers = {signing, with_signature(signing), root};
  EXPECT_EQ(stack_of(thread), "_start;signing;signing;signing");
  thread.by_frame_pointers = {signing, at("plain.back"), root};
  EXPECT_EQ(stack_of(thread), "[truncated];plain;signing;signing");
}

TEST_F(UnwindArm64, CrossesSignalFramesWithOrWithoutTheVdso) {
  constexpr size_t x0 = (128 + 176 + 8) / 8;
  std::vector<u64> stack(x0 + 35);
  stack[x0 + link_register] = at("plain.back");
  stack[x0 + 31] = slot(x0 + 33);
  stack[x0 + 32] = at("leaf");
  stack[x0 + 33] = root;

  constexpr u64 vdso = 0x7ffc'1000'0000;
  empty_.map(MadeUpThread::pid, vdso, 0x1000, "[vdso]");
  for (const u64 trampoline : {at("restorer"), vdso + 0x7dc}) {
    EXPECT_EQ(
        stack_of({.ip = at("signing"), .stack = stack, .registers = {{link_register, trampoline}}}),
        "_start;plain;leaf;[signal frame];signing");
  }
}

}  // namespace hotline::test::arm64_test
