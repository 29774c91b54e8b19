#include "runtime/jvm/unloadings.h"

#include <gtest/gtest.h>

#include "base/monotonic_time.h"
#include "support/memory_in_bytes.h"

namespace hotline::test {
namespace {

class JvmUnloadings : public testing::Test {
 protected:
  static constexpr u64 base = 0x10000;

  // The JVM's pointer to its jstat counters, and those, of which there is one.
  struct Counters {
    u64 pointer = base + 8;
    u32 header[8] = {0, 0, 0, 0, 0, 0, 32, 1};
    u32 entry[6] = {4096, 32, 0, 0, 24, 0};
    u64 unloaded = 0;
    char name[4064] = "java.cls.unloadedClasses";
  };

  JvmUnloadings() { layout_.statics.counters = base; }

  Counters counters_;
  MemoryInBytes memory_{base, {reinterpret_cast<const u8*>(&counters_), sizeof counters_}};
  runtime::jvm::Layout layout_;
};

TEST_F(JvmUnloadings, ThoseBeforeTheFirstReadPutEarlierSamplesInDoubt) {
  const u64 sampled = monotonic_time();
  counters_.unloaded = 1;
  runtime::jvm::Unloadings unloadings(memory_, layout_);
  EXPECT_GE(unloadings.latest(UINT64_MAX), sampled);
}

TEST_F(JvmUnloadings, OneThatWasUnloadingMayHaveGoneOnUntilItEnded) {
  runtime::jvm::Unloadings unloadings(memory_, layout_);
  counters_.unloaded = 1;
  const u64 seen = unloadings.latest(UINT64_MAX);
  EXPECT_NE(seen, 0U);
  EXPECT_EQ(unloadings.latest(UINT64_MAX), seen);
  memory_.end_process();
  EXPECT_GT(unloadings.latest(UINT64_MAX), seen);
}

TEST_F(JvmUnloadings, WithoutAnyNothingIsInDoubtEvenAtTheEnd) {
  runtime::jvm::Unloadings unloadings(memory_, layout_);
  EXPECT_EQ(unloadings.latest(UINT64_MAX), 0U);
  memory_.end_process();
  EXPECT_EQ(unloadings.latest(UINT64_MAX), 0U);
}

}  // namespace
}  // namespace hotline::test
