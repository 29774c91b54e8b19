#include "support/made_up_jvm.h"

#include <thread>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/monotonic_time.h"
#include "runtime/jvm/packed_numbers.h"
#include "support/jvm_walk.h"

namespace hotline::test {
namespace {

namespace jvm = runtime::jvm;
using testing::HasSubstr;
using Crossed = unwind::GeneratedCode::Outcome;

constexpr const char* callers_of_scan = " shop.Till.add:31 shop.Till.total:21 shop.Till.main:11";

class MadeUpJvms : public testing::TestWithParam<i32> {
 protected:
  MadeUpJvms() { EXPECT_TRUE(walker_.find_code()); }

  // Innermost first.
  std::string stack_of(MadeUpJvm::ThreadPlace thread, u64 time = 0) {
    const auto crossings = walk_jvm_thread(walker_, image_, thread, time);
    std::string text;
    for (const auto& crossing : crossings) {
      for (const u64 line : meanings_.lines_of(crossing.meaning)) {
        text += fmt::format(" {}:{}", java_.function_of(FileOffset(line)).name,
                            line % binary::RuntimeModule::function_size);
      }
    }
    const bool is_whole = crossings.size() > 1 &&
                          crossings.back().outcome == Crossed::not_generated &&
                          crossings.end()[-2].return_address == MadeUpJvm::native_caller;
    return (is_whole ? text : text + " [cut]").substr(1);
  }

  MadeUpJvm jvm_{GetParam()};
  JvmImage image_{Bytes(jvm_.bytes)};
  binary::RuntimeModule java_{binary::ModuleId{}, binary::Language::java};
  jvm::Meanings meanings_{java_};
  jvm::FrameWalker walker_{image_, *jvm::read_layout(image_, JvmImage::symbols()), meanings_};
};

INSTANTIATE_TEST_SUITE_P(Jdk, MadeUpJvms, testing::Values(17, 21, 25));

TEST_P(MadeUpJvms, ALoopIsInTheMethodOfItsPoll) {
  EXPECT_EQ(stack_of(MadeUpJvm::in_loop),
            std::string("shop.Till.beep:41 shop.Till.scan:51") + callers_of_scan);
}

TEST_P(MadeUpJvms, AFrameThatIsNotCompleteKeepsItsCallers) {
  EXPECT_EQ(stack_of(MadeUpJvm::in_prologue), std::string("shop.Till.scan:0") + callers_of_scan);
  EXPECT_EQ(stack_of(MadeUpJvm::in_epilogue), std::string("shop.Till.scan:0") + callers_of_scan);
}

TEST_P(MadeUpJvms, AStubHasItsOwnName) {
  EXPECT_EQ(stack_of(MadeUpJvm::in_stub),
            std::string("checksum [stub]:0 shop.Till.scan:0") + callers_of_scan);
}

TEST_P(MadeUpJvms, ADeoptimisedFrameKeepsItsLines) {
  jvm_.deoptimise_total();
  EXPECT_EQ(stack_of(MadeUpJvm::in_prologue), std::string("shop.Till.scan:0") + callers_of_scan);
}

TEST_P(MadeUpJvms, AReturnAddressWhereNoCallEndsCutsTheStack) {
  for (const u64 address : {jvm_.return_address_in_total() + 4, MadeUpJvm::native_caller}) {
    jvm_.set_return_address_of_scan(address);
    EXPECT_EQ(stack_of(MadeUpJvm::in_prologue), "shop.Till.scan:0 [cut]");
  }
}

TEST_P(MadeUpJvms, ASampleFromAroundTheReuseOfItsCodeHasNoName) {
  const u64 before = monotonic_time();
  ASSERT_THAT(stack_of(MadeUpJvm::in_prologue, before), testing::StartsWith("shop.Till.scan"));
  const u64 meanwhile = monotonic_time() + 20'000'000;
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  jvm_.replace_scan("refund");
  image_ = JvmImage(jvm_.bytes);
  EXPECT_EQ(stack_of(MadeUpJvm::in_prologue, meanwhile), "[cut]");
  EXPECT_EQ(stack_of(MadeUpJvm::in_prologue, monotonic_time()),
            std::string("shop.Till.refund:0") + callers_of_scan);
}

TEST_P(MadeUpJvms, WhatHasBeenReadOutlivesTheProcess) {
  ASSERT_THAT(stack_of(MadeUpJvm::in_loop), testing::EndsWith(callers_of_scan));
  const JvmImage sampled = image_;
  image_.end_process();
  const auto crossings = walk_jvm_thread(walker_, sampled, MadeUpJvm::in_loop, UINT64_MAX);
  ASSERT_EQ(crossings.size(), 5U);
  for (const auto& crossing : std::span(crossings).first(3)) {
    EXPECT_FALSE(meanings_.lines_of(crossing.meaning).empty());
  }
  EXPECT_EQ(walk_jvm_thread(walker_, sampled, MadeUpJvm::in_stub, UINT64_MAX).back().outcome,
            Crossed::not_understood);
}

std::string why_not_read(Bytes memory) {
  const Lookup<jvm::Layout> layout = jvm::read_layout(JvmImage(memory), JvmImage::symbols());
  return layout ? "" : layout.miss().reason;
}

TEST(JvmLayout, WhatIsNotKnownIsRefusedWithTheReason) {
  EXPECT_THAT(why_not_read(MadeUpJvm(11).bytes),
              HasSubstr("JDK 11, and hotline reads 17 and later"));
  EXPECT_THAT(why_not_read(MadeUpJvm(30, "_frame_size").bytes),
              HasSubstr("JDK 30 does not describe CodeBlob::_frame_size"));
  EXPECT_THAT(why_not_read(ByteBuffer(4096)), HasSubstr("gHotSpotVMStructs"));
}

TEST(JvmNames, AreThoseOfStackTracesAndSourceTrees) {
  EXPECT_EQ(jvm::method_name("java/util/Map$Entry", "<init>"), "java.util.Map$Entry.<init>");
  EXPECT_EQ(jvm::method_name("a/B$$Lambda+0x00007f0001", "run"), "a.B$$Lambda.run");
  EXPECT_EQ(jvm::source_path("java/util/Map$Entry", "Map.java"), "java/util/Map.java");
  EXPECT_EQ(jvm::source_path("Main", "../../etc/passwd"), "passwd");
  EXPECT_EQ(jvm::source_path("a/B", ""), "");
}

TEST(JvmNumbers, HaveUpToFiveBytes) {
  const ByteBuffer bytes{191, 192, 1, 255, 252, 252, 252, 252, 3, 200};
  jvm::PackedNumbers numbers(bytes, false);
  EXPECT_EQ(numbers.next(), 191U);
  EXPECT_EQ(numbers.next(), 256U);
  EXPECT_EQ(numbers.next(), UINT32_MAX);
  EXPECT_EQ(numbers.next_signed(), -2U);
  EXPECT_EQ(numbers.next(), std::nullopt);
}

}  // namespace
}  // namespace hotline::test
