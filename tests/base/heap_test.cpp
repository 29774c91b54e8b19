#include "base/heap.h"

#include <vector>

#include <malloc.h>

#include "support/requirements.h"

namespace hotline::test {

// In a process of its own, since the heap must have no large gap yet.
TEST(HeapDeathTest, KeepsNoLargeBlockThatWasFreed) {
  NEEDS(no_sanitizer());
  const auto megabytes_kept = [] {
    return_large_blocks_when_freed();
    const size_t before = mallinfo2().arena;
    for (int refresh = 0; refresh < 3; ++refresh) {
      const std::vector<char> table(16 << 20);
      asm volatile("" : : "r"(table.data()));
    }
    return static_cast<int>((mallinfo2().arena - before) >> 20);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::_Exit(megabytes_kept()), testing::ExitedWithCode(0), "");
}

}  // namespace hotline::test
