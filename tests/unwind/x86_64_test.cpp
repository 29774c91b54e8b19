#include "support/frames_fixture.h"
#include "support/requirements.h"
#include "unwind/unwinder.h"

namespace hotline::test::x86_64_test {

using testing::HasSubstr;

constexpr unsigned rbx = 1;
constexpr unsigned rdi = 5;

class UnwindX86 : public FramesFixture {
 protected:
  void SetUp() override {
    NEEDS(program("clang-19"));
    load("x86_64", frames_program("x86_64"));
    root = at("_start.back");
  }

  // The kernel's frame for a signal, from just above the handler's return address.
  static std::vector<u64> signal_context(u64 ip, u64 stack_pointer) {
    std::vector<u64> context(22);
    context[20] = stack_pointer;
    context[21] = ip;
    return context;
  }

  u64 root = 0;
};

std::vector<u64> joined(std::vector<u64> first, const std::vector<u64>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

TEST_F(UnwindX86, FollowsProloguesAndEpilogues) {
  EXPECT_EQ(stack_of({at("leaf"), {at("plain.back"), junk, junk, root}}), "_start;plain;leaf");
  EXPECT_EQ(stack_of({at("plain"), {root}}), "_start;plain");
  EXPECT_EQ(stack_of({at("plain.pushed"), {junk, root}}), "_start;plain");
  EXPECT_EQ(stack_of({at("plain.popped"), {root}}), "_start;plain");
  EXPECT_EQ(notices_.find("[truncated]"), std::string::npos);
  // CFI still says that rbp is saved, below the stack pointer, but it has been popped.
  EXPECT_EQ(stack_of({at("framed.popped"), {at("framed.back"), junk, 0, root}, slot(2)}),
            "_start;framed;framed");
}

TEST_F(UnwindX86, NamesTheCallAndNotWhatFollowsIt) {
  EXPECT_EQ(stack_of({at("leaf"), {at("leaf"), root}}), "_start;never_returns;leaf");
}

TEST_F(UnwindX86, RecoversOtherRegistersForOuterFrames) {
  const u64 back = at("based_on_rbx.back");
  EXPECT_EQ(
      stack_of(
          {.ip = at("leaf"), .stack = {back, junk, junk, root}, .registers = {{rbx, slot(2)}}}),
      "_start;based_on_rbx;leaf");
  EXPECT_EQ(stack_of({at("plain.back"), {junk, slot(4), back, junk, junk, root}}),
            "_start;based_on_rbx;plain");
}

TEST_F(UnwindX86, EvaluatesRareRules) {
  EXPECT_EQ(stack_of({at("realigned"), {junk, slot(4), junk, root}}), "_start;realigned");
  EXPECT_EQ(
      stack_of({.ip = at("returns_by_register"), .stack = {junk}, .registers = {{rdi, root}}}),
      "_start;returns_by_register");
}

TEST_F(UnwindX86, ReadsEveryKindOfTable) {
  const auto through_plain = [&] {
    return stack_of({at("leaf"), {at("plain.back"), junk, junk, root}});
  };
  load("x86_64", frames_program("x86_64", {"-Wl,--no-eh-frame-hdr"}));
  root = at("_start.back");
  EXPECT_EQ(through_plain(), "_start;plain;leaf");
  for (const std::string compression : {"none", "zlib"}) {
    load("x86_64", frames_program("x86_64", {"-DONLY_DEBUG_FRAME",
                                             "-Wl,--compress-debug-sections=" + compression}));
    root = at("_start.back");
    EXPECT_EQ(through_plain(), "_start;plain;leaf");
  }
}

TEST_F(UnwindX86, FindsDebugFrameInASeparateFile) {
  const std::string whole = frames_program("x86_64", {"-DONLY_DEBUG_FRAME", "-g"});
  output_of({"llvm-objcopy-19", "--only-keep-debug", whole, folder_ / "frames.debug"});
  output_of({"llvm-objcopy-19", "--strip-debug", "--add-gnu-debuglink=" + folder_ / "frames.debug",
             whole, folder_ / "frames"});
  load("x86_64", folder_ / "frames");
  EXPECT_EQ(stack_of({at("leaf"), {at("plain.back"), junk, junk, at("_start.back")}}),
            "_start;plain;leaf");
}

TEST_F(UnwindX86, CrossesJitCodeByFramePointers) {
  map_jit_code();
  EXPECT_EQ(stack_of({at("leaf"),
                      {jit_code + 9, junk, slot(4), jit_code + 99, junk, at("plain.back"), junk,
                       junk, root},
                      slot(2)}),
            "_start;plain;?;?;leaf");
  EXPECT_EQ(stack_of({jit_code, {junk, root}, junk}), "[truncated];?");
  // The runtime's own stubs have no CFI either.
  EXPECT_EQ(stack_of({at("dispatcher.back"), {junk, junk, root}, slot(1)}), "_start;dispatcher");
}

TEST_F(UnwindX86, CrossesBareCodeOnlyWhereItsInstructionsShowTheFrame) {
  EXPECT_EQ(stack_of({at("bare_framed.back"), {junk, root}, slot(0)}), "_start;bare_framed");
  const std::vector<u64> under_framed{at("framed.back"), junk, root};
  EXPECT_EQ(stack_of({at("bare_framed"), under_framed, slot(1)}), "_start;framed;bare_framed");
  EXPECT_EQ(stack_of({at("bare_framed.popped"), under_framed, slot(1)}),
            "_start;framed;bare_framed");
  // By rbp, these would seem to have been called from _start.
  EXPECT_EQ(stack_of({at("bare_framed.pushed"), joined({slot(2)}, under_framed), slot(2)}),
            "_start;framed;bare_framed");
  EXPECT_EQ(stack_of({at("bare.back"), under_framed, slot(1)}), "_start;framed;bare");
  // These have a return address where a careless reading would look for one.
  EXPECT_EQ(stack_of({at("pusher.looped"), under_framed, slot(1)}), "[truncated];pusher");
  EXPECT_EQ(stack_of({at("leaf"), joined({at("bare_leaf")}, under_framed), slot(2)}),
            "[truncated];bare_never_returns;leaf");
  EXPECT_EQ(stack_of({at("leaf"), joined({at("bare_caller")}, under_framed), slot(2)}),
            "[truncated];bare_aborts;leaf");
  EXPECT_EQ(stack_of({at("dispatcher.back"), under_framed, slot(1)}), "[truncated];dispatcher");
  EXPECT_THAT(notices_, HasSubstr("frames_x86_64 has no unwind information there"));
}

TEST_F(UnwindX86, GoesPastTheCopyOnlyThroughFramePointers) {
  const u64 framed = at("framed.back");
  MadeUpThread thread{at("leaf"), {framed, slot(500), framed}, slot(1)};
  thread.by_frame_pointers = {framed, framed, root};
  EXPECT_EQ(stack_of(thread), "_start;framed;framed;framed;leaf");

  // The kernel's chain would leave out whatever called `plain`.
  thread.by_frame_pointers = {framed, at("plain.back"), root};
  EXPECT_EQ(stack_of(thread), "[truncated];plain;framed;framed;leaf");
  EXPECT_THAT(notices_,
              HasSubstr("100.0% of stacks (1 of 1) end in [truncated] because they are deeper "
                        "than the stack copy; use hotline's -g with no size"));

  // The kernel started from an rbp that was no frame pointer.
  EXPECT_EQ(stack_of({.ip = at("bare_framed.back"),
                      .stack = {slot(500), framed},
                      .frame_pointer = slot(0),
                      .by_frame_pointers = {junk, root}}),
            "[truncated];framed;bare_framed");
  EXPECT_EQ(stack_of({.ip = at("plain.back"),
                      .stack = {junk},
                      .frame_pointer = slot(500),
                      .by_frame_pointers = {root}}),
            "[truncated];plain");
}

TEST_F(UnwindX86, CrossesSignalFrames) {
  // Were the interrupted address taken for a return address, it would be in `never_returns`.
  const auto frame = joined({at("restorer")}, signal_context(at("leaf"), slot(23)));
  EXPECT_EQ(stack_of({at("plain"), joined(frame, {root})}), "_start;leaf;[signal frame];plain");

  const auto from_other_stack = joined({at("restorer")}, signal_context(at("leaf"), 0x5000));
  EXPECT_EQ(stack_of({at("plain"), from_other_stack}), "[truncated];leaf;[signal frame];plain");
}

TEST_F(UnwindX86, InventsNothingAndNeverLoops) {
  EXPECT_EQ(stack_of({at("leaf"), {junk, root}}), "[truncated];leaf");
  EXPECT_EQ(stack_of({at("leaf"), {slot(0)}}), "[truncated];leaf");
  EXPECT_EQ(stack_of({at("leaf"), {}}), "[truncated];leaf");
  EXPECT_EQ(stack_of({junk, {root}}), "[truncated];?");
  EXPECT_EQ(stack_of({at("endless_rule"), {root}}), "[truncated];endless_rule");
  EXPECT_EQ(stack_of({at("framed.back"), {slot(0), at("framed.back")}, slot(0)}),
            "[truncated];framed;framed");
  EXPECT_EQ(stack_of({at("restorer"), signal_context(at("restorer"), slot(0))}),
            "[truncated];[signal frame]");
}

TEST_F(UnwindX86, StopsAtItsStatedDepth) {
  const std::string stack = stack_of({at("leaf"), std::vector<u64>(5000, at("leaf"))});
  EXPECT_EQ(std::ranges::count(stack, ';'), unwind::max_frames);
  EXPECT_THAT(stack, testing::StartsWith("[truncated];never_returns;"));
  EXPECT_THAT(notices_, HasSubstr("more than 4096 frames deep"));
}

}  // namespace hotline::test::x86_64_test
