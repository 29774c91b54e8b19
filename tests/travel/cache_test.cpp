#include <gmock/gmock.h>

#include "support/programs.h"
#include "support/work_folder.h"

namespace hotline::test::cache_test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Cache : public InWorkFolder {
 protected:
  // Leaves NAME.data, whose program is only in the cache.
  void record(const std::string& name, const std::string& optimisation) const {
    fs::copy_file(build_program("capture/burn.c", {.flags = {optimisation}}), folder / name);
    output({"record", "--all-user", "-o", name + ".data", "./" + name, "50"});
    fs::remove(folder / name);
  }
  void make_all_old() const {
    output_of({"sh", "-c", "touch -d '40 days ago' .debug/.build-id/*/*"}, here);
  }
  bool has_names(const std::string& name) const {
    return rows(name + ".data").contains("[.] heavy");
  }
};

TEST_F(Cache, IsListedAndPrunedOnlyAsAsked) {
  EXPECT_THAT(output({"cache"}), HasSubstr("0 builds"));
  record("older", "-O1");
  record("reused", "-O2");
  make_all_old();
  record("reused", "-O2");
  EXPECT_THAT(output({"cache", "list"}),
              ContainsRegex("KB .* [0-9a-f]{40}  /[^\n]*/reused\n.*/older\n"));
  EXPECT_THAT(output({"doctor"}), ContainsRegex("Cache of binaries yes  [0-9.]+ [KM]B in "));

  EXPECT_THAT(hotline({"cache", "prune"}).err, HasSubstr("nothing is chosen"));
  EXPECT_THAT(output({"cache", "prune", "--all", "-n"}), HasSubstr("Would remove"));
  EXPECT_TRUE(has_names("older"));
  EXPECT_THAT(output({"cache", "prune", "--older-than", "30d"}),
              AllOf(HasSubstr("/older\n"), Not(HasSubstr("/reused"))));
  EXPECT_FALSE(has_names("older"));
  EXPECT_TRUE(has_names("reused"));
}

TEST_F(Cache, KeepsWhatARecordingNeeds) {
  record("wanted", "-O1");
  make_all_old();
  record("other", "-O2");
  EXPECT_EQ(hotline({"cache", "prune", "--all", "--keep", "mistyped.data"}).status, 1);
  EXPECT_TRUE(has_names("other"));
  output({"cache", "prune", "--max-size", "1K", "--keep", "wanted.data"});
  EXPECT_TRUE(has_names("wanted"));
  EXPECT_FALSE(has_names("other"));
}

TEST_F(Cache, PrunesPerfsEntriesAndNothingOutside) {
  NEEDS(program("perf"));
  output_of({"perf", "record", "-e", "cpu-clock:u", build_program("capture/burn.c"), "50"}, here);
  EXPECT_THAT(output({"cache"}), HasSubstr("/burn\n"));
  const std::string precious = folder.write("outside/ab12/elf", "not the cache's");
  fs::create_directories(folder / ".debug/.build-id/ab");
  fs::create_directory_symlink("../../../outside/ab12", folder / ".debug/.build-id/ab/12");
  EXPECT_THAT(output({"cache", "prune", "--all"}), HasSubstr("leaving 0 builds"));
  EXPECT_TRUE(fs::exists(precious));
  EXPECT_EQ(output_of({"find", ".debug", "-type", "f"}, here), "");
}

}  // namespace
}  // namespace hotline::test::cache_test
