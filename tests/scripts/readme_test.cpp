#include <gmock/gmock.h>

#include "base/file.h"
#include "base/string_tools.h"
#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::readme_test {

namespace fs = std::filesystem;
using testing::HasSubstr;

// Each line that starts with a prompt, in order and in one folder.
TEST(SoloReadme, ItsCommandsGiveTheAnswersThatItShows) {
  NEEDS(sampling());
  NEEDS(two_cpus());
  const std::string readme = *read_file(test::source_path("README.md"));
  std::string script = "set -e; PATH=$1:$PATH\n";
  for (const std::string_view line : split(readme, '\n')) {
    if (line.starts_with("$ ")) script.append(line.substr(2)).push_back('\n');
  }
  const test::TempDir folder;
  fs::create_directory_symlink(test::source_path("examples"), folder / "examples");

  const std::string out =
      test::output_of({"sh", "-c", script, "sh", test::build_path("")}, {.folder = folder.path()});
  EXPECT_THAT(out,
              testing::ContainsRegex("Function\n +[0-9.]+% +word_count.cpp:29 +\\[.\\] checksum"));
  EXPECT_THAT(out,
              testing::ContainsRegex("1. Ledger::mutex [^\n]*\n +Waiting[^\n]* take_order [^\n]*\n"
                                     " +Holding[^\n]* median_balance +shop.cpp:29"));
  EXPECT_THAT(out, HasSubstr("median_balance: 5 bursts"));
  EXPECT_THAT(out, HasSubstr("Put Cache::lookups and Cache::checks on separate lines"));
  EXPECT_THAT(out, testing::ContainsRegex("gone +[0-9.]+% +- +-[0-9.]+ +false"));
  EXPECT_THAT(folder.read("before.html"), HasSubstr("Cache::lookups"));
  EXPECT_THAT(out, HasSubstr("[.] serve"));
  EXPECT_THAT(out, HasSubstr("++cache.lookups;"));
}

TEST(Readme, LinksToEveryPageOfTheManual) {
  const std::string readme = *read_file(test::source_path("README.md"));
  for (const fs::directory_entry& page : fs::directory_iterator(test::source_path("docs"))) {
    EXPECT_THAT(readme, HasSubstr("(docs/" + page.path().filename().string() + ")"));
  }
}

}  // namespace hotline::readme_test
