// The fuzz targets without the fuzzer: on their seeds, and on each input that once made one fail.

#include <algorithm>
#include <filesystem>

#include <gtest/gtest.h>

#include "base/file.h"
#include "fuzz/targets/targets.h"
#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::fuzz {
namespace {

namespace fs = std::filesystem;

// Returns how many inputs there were.
int run_on_folder(const Target& target, const fs::path& folder) {
  int count = 0;
  std::error_code no_such_folder;
  for (const fs::path& input : fs::directory_iterator(folder / target.name, no_such_folder)) {
    EXPECT_NO_THROW(target.run(bytes_of(*read_file(input)))) << input;
    ++count;
  }
  return count;
}

TEST(FuzzTargets, KeepTheirPromisesOnTheSeeds) {
  NEEDS(program("clang-19"));
  const test::TempDir seeds;
  test::output_of({test::build_path("hotline_seeds"), seeds.path()});
  for (const Target& target : targets) {
    EXPECT_GT(run_on_folder(target, seeds.path()), 0) << target.name;
  }
}

TEST(FuzzTargets, KeepTheirPromisesOnEarlierFindings) {
  const fs::path cases = test::source_path("fuzz/cases");
  int count = 0;
  for (const Target& target : targets) count += run_on_folder(target, cases);
  const auto is_file = [](const fs::directory_entry& entry) { return entry.is_regular_file(); };
  EXPECT_EQ(count, std::ranges::count_if(fs::recursive_directory_iterator(cases), is_file));
}

}  // namespace
}  // namespace hotline::fuzz
