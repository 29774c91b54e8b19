// Which file is taken for the one that ran, and how it is kept.

#include <filesystem>
#include <thread>

#include <unistd.h>

#include "base/error.h"
#include "binary/build_id_cache.h"
#include "binary/cache_layout.h"
#include "binary/input_file.h"
#include "modules_fixture.h"

namespace hotline::binary::finding {
namespace {

namespace fs = std::filesystem;

class FindingFiles : public testing::Test {
 protected:
  std::string install(const std::string& name, const std::string& build) {
    fs::create_directories(fs::path(folder / name).parent_path());
    fs::remove(folder / name);
    fs::copy_file(build, folder / name);
    return folder / name;
  }
  static MappedFile by_inode(const std::string& path, i32 pid = getpid()) {
    return {.pid = pid,
            .path = path,
            .inode = FileStamp::of(*open_regular_file(path)).inode,
            .executable = true};
  }
  static size_t open_descriptors() {
    return std::distance(fs::directory_iterator("/proc/self/fd"), fs::directory_iterator());
  }

  const TempDir folder;
  const std::string first = build_program("names/symbols.c", {.flags = {"-shared", "-fPIC"}});
  const std::string second =
      build_program("names/symbols.c", {.flags = {"-shared", "-fPIC", "-Dexported=renamed"}});
  const FileOffset mark = offset_of_mark(first, "EXPORTED");
};

TEST_F(FindingFiles, AnotherBuildIsRefusedWithBothIds) {
  TestModules modules;
  const Module& module = modules.map(install("lib.so", second), build_id_of(first));
  EXPECT_EQ(name_at(module, mark), "?");
  EXPECT_THAT(module.why_no_names()->reason, HasSubstr(build_id_of(first).hex()));
  EXPECT_THAT(module.why_no_names()->reason, HasSubstr(build_id_of(second).hex()));
}

TEST_F(FindingFiles, WithoutABuildIdTheInodeDecidesAndThenTheSystem) {
  MappedFile mapping = by_inode(first, TestModules::absent_pid);
  EXPECT_EQ(name_at(TestModules().map(mapping), mark), "exported");
  ++mapping.inode;
  EXPECT_EQ(name_at(TestModules().map(mapping), mark), "?");
  EXPECT_EQ(name_at(TestModules({}, {.os_release = "3.4.0"}).map(first), mark), "?");

  TestModules modules;
  EXPECT_EQ(name_at(modules.map(first), mark), "exported");
  EXPECT_THAT(modules.notice_text(), HasSubstr("unverified"));
}

TEST_F(FindingFiles, PathsStayInsideSymfsAndNeverOpenAFifo) {
  install("root/opt/my café/lib.so", first);
  fs::create_symlink(first, folder / "root/link.so");
  shell(folder, "mkfifo root/fifo.so");
  TestModules modules({.symfs = folder / "root"});
  EXPECT_EQ(name_at(modules.map("/opt/my café/lib.so", build_id_of(first)), mark), "exported");
  EXPECT_EQ(name_at(modules.map("/link.so"), mark), "?");
  EXPECT_EQ(name_at(modules.map("/../../../.." + first), mark), "?");
  EXPECT_THAT(modules.map("/fifo.so").why_no_names()->searched,
              Contains(HasSubstr("Not a regular file")));
  EXPECT_THROW(TestModules({.symfs = folder / "absent"}), Error);
}

TEST_F(FindingFiles, LiveEachBuildAtOnePathKeepsItsOwnNames) {
  TestModules modules({}, {.live = true});
  const std::string path = install("lib.so", first);
  const Module& old = modules.map(by_inode(path));
  EXPECT_EQ(&modules.map({.pid = getpid(), .path = path, .build_id = build_id_of(first)}), &old);
  const Module& rebuilt = modules.map(by_inode(install("lib.so", second)));
  EXPECT_EQ(name_at(old, mark), "exported");
  EXPECT_EQ(name_at(rebuilt, mark), "renamed");

  shell(folder, fmt::format("cp {} lib.so; touch -d tomorrow lib.so", first));
  EXPECT_EQ(name_at(modules.map(by_inode(path)), mark), "exported");
}

TEST_F(FindingFiles, FilesOfExitedProcessesAreLetGoAndOpenedAgain) {
  TestModules modules({}, {.live = true});
  const size_t before = open_descriptors();
  std::vector<const Module*> mapped;
  for (i32 pid = TestModules::absent_pid; mapped.size() < 400; ++pid) {
    mapped.push_back(&modules.map(by_inode(install(fmt::format("{}.so", pid), first), pid)));
    modules.table.end_process(pid);
  }
  fs::remove(mapped.back()->path());
  EXPECT_EQ(name_at(*mapped.front(), mark), "exported");
  EXPECT_EQ(name_at(*mapped.back(), mark), "exported");
  EXPECT_LE(open_descriptors(), before + 128);
}

TEST_F(FindingFiles, RecordersAtOnceCacheTheFileThatWasMapped) {
  const SymbolOptions options{.cache_folder = folder / "cache"};
  TestModules live(options, {.live = true});
  install("deep/er/lib.so", first);
  const std::string path = folder / "deep/er/../../deep/er/lib.so";
  const Module& module = live.map(by_inode(path));
  install("deep/er/lib.so", second);
  std::vector<std::jthread> recorders(4);
  for (auto& recorder : recorders)
    recorder = std::jthread([&] { keep_in_cache(module, options, live.notices); });
  recorders.clear();

  EXPECT_EQ(live.notice_text(), "");
  EXPECT_EQ(shell(folder, "find cache -type f"),
            fmt::format("cache{}/deep/er/deep/er/lib.so/{}/elf\n", folder.path(),
                        build_id_of(first).hex()));
  EXPECT_EQ(name_at(TestModules(options).map(path, build_id_of(first)), mark), "exported");
}

TEST_F(FindingFiles, RecordersThatKnowOneBuildByTwoPathsKeepOneCopy) {
  TestModules one({}, {.live = true});
  TestModules other({}, {.live = true});
  const std::array modules{&one.map(by_inode(install("one.so", first))),
                           &other.map(by_inode(install("other.so", first)))};
  constexpr int rounds = 100;
  for (int round = 0; round < rounds; ++round) {
    const SymbolOptions options{.cache_folder = folder / fmt::format("caches/{}", round)};
    std::vector<std::jthread> recorders;
    recorders.reserve(modules.size());
    for (const Module* module : modules) {
      recorders.emplace_back([&, module] { keep_in_cache(*module, options, one.notices); });
    }
  }
  EXPECT_EQ(one.notice_text(), "");
  EXPECT_EQ(shell(folder, "find caches -type f | wc -l"), fmt::format("{}\n", rounds));
}

TEST_F(FindingFiles, ADeadLinkInTheCacheIsReplaced) {
  const SymbolOptions options{.cache_folder = folder / "cache"};
  TestModules live(options, {.live = true});
  const fs::path link = folder / ("cache/" + build_id_link(build_id_of(first)));
  fs::create_directories(link.parent_path());
  fs::create_symlink("../../gone", link);
  keep_in_cache(live.map(by_inode(first)), options, live.notices);
  EXPECT_EQ(name_at(TestModules(options).map("/gone.so", build_id_of(first)), mark), "exported");
}

TEST_F(FindingFiles, ADamagedCacheEntryIsPassedOverAndMended) {
  const SymbolOptions options{.cache_folder = folder / "cache"};
  TestModules live(options, {.live = true});
  keep_in_cache(live.map(by_inode(first)), options, live.notices);
  shell(folder, "truncate -s 5000 $(find cache -name elf)");
  EXPECT_EQ(name_at(TestModules(options).map(first, build_id_of(first)), mark), "exported");
  keep_in_cache(live.map(by_inode(first)), options, live.notices);
  EXPECT_EQ(name_at(TestModules(options).map("/gone.so", build_id_of(first)), mark), "exported");
}

}  // namespace
}  // namespace hotline::binary::finding
