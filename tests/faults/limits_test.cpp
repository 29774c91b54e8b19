// Too few descriptors, too little locked memory, a full disk, and a cache that others write to.

#include <filesystem>
#include <list>
#include <regex>

#include <gmock/gmock.h>

#include "base/file.h"
#include "faults/emulator.h"
#include "faults/targets.h"
#include "support/requirements.h"

namespace hotline::test::faults::limits {

namespace fs = std::filesystem;
using testing::Contains;
using testing::HasSubstr;
using testing::Key;
using testing::Not;

class Limits : public testing::Test {
 protected:
  void SetUp() override { NEEDS(sampling()); }

  Outcome under(const std::string& limit, const Arguments& arguments) const {
    return run(Arguments{"prlimit", limit} + hotline_with(arguments), here);
  }

  std::vector<std::string> cached_files() const {
    std::vector<std::string> paths;
    for (const auto& entry : fs::recursive_directory_iterator(folder / ".debug")) {
      if (!entry.is_directory()) paths.push_back(entry.path());
    }
    return paths;
  }

  TempDir folder;
  RunOptions here{.folder = folder.path(), .environment = {"HOME=" + folder.path()}};
};

TEST_F(Limits, AnyNumberOfDescriptorsGivesWholeResultsOrSaysHowManyAreNeeded) {
  NEEDS(no_sanitizer());
  for (const Arguments& command : std::vector<Arguments>{
           {"record", "-g", "-N"}, {"top", "--stdio", "-g", "-f", "0"}, {"c2c", "record", "-N"}}) {
    const auto attempt = [&](int limit) {
      return under("--nofile=" + std::to_string(limit), command + Arguments{"--", burn(), "30"});
    };
    int limit = 8;
    int advised = 0;
    Outcome outcome;
    for (; (outcome = attempt(limit)).status != 0; ++limit) {
      std::smatch advice;
      ASSERT_TRUE(
          std::regex_search(outcome.err, advice, std::regex("needs about (\\d+).*ulimit -n")))
          << limit << " descriptors: " << outcome;
      advised = std::stoi(advice[1]);
    }
    EXPECT_LE(limit, advised);
    const std::string found =
        command[0] == "top" ? outcome.out : output_of(hotline_with({"script"}), here);
    EXPECT_THAT(found, HasSubstr("heavy")) << command[0] << " with " << limit;
    EXPECT_THAT(outcome.err, Not(HasSubstr("could not be read")));
  }
}

TEST_F(Limits, TheCommandKeepsItsOwnDescriptorLimit) {
  EXPECT_EQ(under("--nofile=30:", {"record", "-q", "-N", "sh", "-c", "ulimit -n"}).out, "30\n");
}

// All of a user's profilers share one allowance of locked memory, and this one has no other.
class SoloLimits : public Limits {};

TEST_F(SoloLimits, TopWorksWithLittleLockedMemory) {
  NEEDS(unprivileged_sampling());
  here.unprivileged = true;
  const Outcome outcome = under("--memlock=0", {"top", "--stdio", "-m", "64M", burn(), "200"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("locked memory is short"));
  EXPECT_THAT(outcome.out, HasSubstr("heavy"));
}

TEST_F(Limits, AFullDiskFreezesALiveViewAndKeepsWhatFitted) {
  for (const Arguments& view : std::vector<Arguments>{{"top"}, {"c2c", "top"}}) {
    Emulator emulator(Arguments{"prlimit", "--fsize=100000"} +
                          hotline_with(view + Arguments{"-o", "full.data", "--", burn(), "20000"}),
                      here);
    ASSERT_TRUE(emulator.writes("cannot write full.data: File too large"));
    emulator.send("Q");
    EXPECT_EQ(emulator.process().wait().status, 1);
    EXPECT_TRUE(emulator.writes("what was written before is readable"));
    EXPECT_THAT(rows_in("full.data", "sym", here), Contains(Key("[.] heavy")));
  }
}

TEST_F(Limits, AFullCacheCostsAWarningAndHoldsNoHalfCopy) {
  const std::string program = folder / "burn";
  fs::copy_file(burn(), program);
  fs::resize_file(program, 3'000'000);
  const Outcome outcome = under("--fsize=1000000", {"record", "--all-user", program, "50"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("cannot keep burn in .*: File too large"));
  EXPECT_THAT(cached_files(), Not(Contains(HasSubstr("/burn/"))));
  EXPECT_THAT(rows_in("perf.data", "sym", here), Contains(Key("[.] heavy")));

  output_of(hotline_with({"record", "--all-user", program, "50"}), here);
  fs::remove(program);
  EXPECT_THAT(rows_in("perf.data.old", "sym", here), Contains(Key("[.] heavy")));
}

TEST_F(Limits, RecordersShareOneCache) {
  // Large, so that their copies overlap, and at two paths, so that they disagree about the link.
  const Arguments programs{folder / "one", folder / "two"};
  for (const std::string& program : programs) {
    fs::copy_file(burn(), program);
    fs::resize_file(program, 20'000'000);
  }
  const std::string content = *read_file(programs[0]);
  constexpr int count = 4;
  std::list<Subprocess> recorders;
  for (int index = 0; index < count; ++index) {
    recorders.emplace_back(hotline_with({"record", "--all-user", "-o", std::to_string(index),
                                         programs[index % 2], "50"}),
                           here);
  }
  for (Subprocess& recorder : recorders) {
    const Outcome outcome = recorder.wait();
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, Not(HasSubstr("cannot")));
  }

  for (const std::string& path : cached_files()) {
    EXPECT_FALSE(path.ends_with(".tmp")) << path;
    const bool is_ours = path.starts_with(folder / ".debug" + folder.path());
    EXPECT_TRUE(!is_ours || *read_file(path) == content) << path;
  }
  for (const std::string& program : programs) fs::remove(program);
  for (int index = 0; index < count; ++index) {
    EXPECT_THAT(rows_in(std::to_string(index), "sym", here), Contains(Key("[.] heavy")));
  }
}

}  // namespace hotline::test::faults::limits
