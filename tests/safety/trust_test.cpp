// What a recording, or a program that it names, may try on the person who reads it.

#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include "analysis/annotation/source_file.h"
#include "base/foreign_file.h"
#include "base/string_tools.h"
#include "binary/build_id_cache.h"
#include "binary/module_table.h"
#include "support/programs.h"
#include "support/recording_builder.h"
#include "support/requirements.h"

namespace hotline::test::trust {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

// It would set the window's title, clear the screen, reverse the text and run a command.
const std::string hostile = "\x1b]0;x\a\x1b[2J\xc2\x9b\r\xe2\x80\xae$(touch pwned);`id`";

// Every text in it is hostile: the description, threads, paths, symbols and the source.
class HostileRecording : public testing::Test {
 protected:
  HostileRecording() {
    const std::string source =
        folder.write(hostile + ".c", "int work(void) { return 1; }  /* \x1b[2J */\n");
    const std::string library = folder / (hostile + ".so");
    output_of({"gcc", "-g", "-shared", "-nostdlib", source, "-o", library});
    output_of({"objcopy", "--redefine-sym", "work=work" + hostile.substr(0, 6), library});

    RecordingBuilder recording;
    recording.add_event("cycles" + hostile, PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_ADDR |
                                                PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT);
    records::RunDescription& run = recording.run;
    run.hostname = run.os_release = run.cpu_description = run.cpu_id = run.recorder_version =
        hostile;
    run.command_line = {"sh", "-c", "touch pwned", hostile};
    run.numa_nodes = {{.cpus = hostile}};
    run.pmus = {{4, hostile}};
    recording.add_thread(100, 100, hostile);
    const u64 work = recording.map_binary(100, library).address_of("work" + hostile.substr(0, 6));
    recording.map(100, 0x1000, 0x1000, "/missing" + hostile);
    recording.map(100, 0x2000, 0x1000, "|touch pwned");
    recording.map(100, 0x3000, 0x1000, "http://localhost/" + hostile);
    for (const u64 ip : {work, u64{0x1000}, u64{0x2000}, u64{0x3000}}) {
      for (const int cpu : {0, 1}) {
        constexpr u64 load_that_hit_a_modified_line = 0x10'6a80'0842;
        recording.add({.tid = 100 + cpu,
                       .ip = ip,
                       .callers = {work + 1, 0x1001},
                       .cpu = cpu,
                       .data_address = 0x1008,
                       .data_source = load_that_hit_a_modified_line,
                       .weight = 100,
                       .count = 30});
      }
    }
    path = recording.write(folder / "perf.data");
  }

  std::vector<Arguments> commands() const {
    std::vector<Arguments> all{
        {"report", "--stdio", "-v", "--header"},
        {"report", "--stdio", "-s", "comm,pid,dso,sym,srcline,srcfile"},
        {"report", "--stdio", "-t", ",", "-g", "folded"},
        {"report", "--stats"},
        {"report", "--format=json"},
        {"script", "--header", "--show-task-events", "--show-mmap-events", "-F", "+srcline"},
        {"annotate", "--stdio", "-l", "-P"},
        {"annotate", "--format=json"},
        {"c2c", "report", "--stdio"},
        {"export", "--format=folded"},
        {"export", "--format=firefox"},
        {"export", "--format=html"},
        {"report", "--stdio", "-i", path},
    };
    for (Arguments& command : all) command = command + Arguments{"-i", path};
    for (const char* form : {"--stdio", "--format=json", "--format=html"}) {
      all.push_back({"diff", form, path, path});
    }
    return all;
  }

  TempDir folder;
  std::string path;
};

TEST_F(HostileRecording, ReachesNoTerminalRaw) {
  for (const Arguments& command : commands()) {
    const Outcome outcome = run_hotline(command);
    SCOPED_TRACE(fmt::format("{}", fmt::join(command, " ")));
    ASSERT_EQ(outcome.status, 0) << outcome;
    const std::string text = outcome.out + outcome.err;
    EXPECT_THAT(text, HasSubstr("]0;x"));
    for (const char* raw : {"\x1b", "\a", "\r", "\xc2\x9b", "\xe2\x80\xae"}) {
      EXPECT_EQ(text.find(raw), std::string::npos) << testing::PrintToString(raw);
    }
  }
}

TEST_F(HostileRecording, StartsNoProgramOpensNoSocketAndWritesNoFile) {
  NEEDS(program("strace"));
  NEEDS(no_sanitizer());
  std::vector<Arguments> all = commands();
  all.push_back({"export", "--format=pprof", "-i", path});
  for (const Arguments& command : all) {
    output_of(Arguments{"strace", "-f", "-qq", "-o", folder / "calls", "-e", "trace=%network,%file",
                        hotline_program()} +
              command);
    const std::string log = folder.read("calls");
    std::vector<std::string_view> calls = split(log, '\n');
    ASSERT_THAT(calls.front(), HasSubstr("execve("));
    calls.erase(calls.begin());
    EXPECT_THAT(
        calls,
        testing::Each(Not(testing::ContainsRegex(
            "^[0-9]+ "
            "+(exec|socket|connect|mkdir|rename|unlink|symlink|link)|O_WRONLY|O_RDWR|O_CREAT"))));
  }
}

TEST(ForeignPaths, NeverOpenTheKernelsInterfaces) {
  const TempDir folder;
  fs::create_symlink("/proc/self/status", folder / "link");
  const binary::SharedDescriptor root = binary::open_folder("/");
  for (const std::string& path : {std::string("/proc/self/status"), folder / "link"}) {
    ASSERT_TRUE(open_regular_file(path));
    EXPECT_THAT(open_foreign_file(path).miss().reason, HasSubstr("interface of the kernel"));
    EXPECT_FALSE(open_regular_file_in(*root, path));
    EXPECT_THAT(analysis::SourceFile(path, {}, {}).problem(), HasSubstr("interface of the kernel"));
  }
  EXPECT_TRUE(open_foreign_file(folder.write("stored", "")));
}

TEST(ForeignPaths, AFifoBlocksNothingWhateverItStandsFor) {
  const TempDir root;
  fs::create_directory(root / "tmp");
  for (const char* name : {"library", "jit-100.dump", "tmp/perf-100.map", "source.c"}) {
    ASSERT_EQ(mkfifo((root / name).c_str(), 0666), 0);
  }
  RecordingBuilder recording;
  recording.map(100, 0x1000, 0x1000, "/library");
  recording.map(100, 0x2000, 0x1000, "/jit-100.dump");
  recording.map(100, 0x3000, 0x1000, "//anon");
  for (const u64 ip : {0x1000, 0x3000}) recording.add({.ip = ip});
  const Outcome outcome = run_hotline({"report", "--stdio", "-v", "--symfs", root.path(), "-i",
                                       recording.write(root / "perf.data")});
  for (const char* name : {"library", "jit-100.dump", "perf-100.map"}) {
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr(name + std::string(": Not a regular file")));
  }
  EXPECT_THAT(analysis::SourceFile(root / "source.c", {}, {}).problem(),
              HasSubstr("Not a regular file"));
}

TEST(ForeignPaths, APrivateFileIsNotShownAsSource) {
  const TempDir folder;
  for (const char* name : {"id_rsa", "main.c"})
    fs::permissions(folder.write(name, "text"), fs::perms::owner_read);
  EXPECT_THAT(analysis::SourceFile(folder / "id_rsa", {}, {}).problem(),
              HasSubstr("It is private"));
  EXPECT_EQ(analysis::SourceFile(folder / "main.c", {}, {}).line(1), "text");

  // The user may vouch for a folder, but not for what a path reaches by leaving it.
  EXPECT_EQ(analysis::SourceFile("/old/id_rsa", {.moved = {{"/old", folder.path()}}}, {}).line(1),
            "text");
  fs::create_directory(folder / "sources");
  EXPECT_FALSE(analysis::SourceFile("../id_rsa", {.prefix = folder / "sources"}, {}).found());
}

TEST(ForeignPaths, AContainersSourcesAreSoughtInsideIt) {
  const TempDir host;
  const TempDir container;
  const std::string path = host.write("main.c", "the host's");
  const binary::SharedDescriptor root = binary::open_folder(container.path());
  const analysis::SourceStamp stamp{.container = {container.path(), root}};
  EXPECT_FALSE(analysis::SourceFile(path, {}, stamp).found());
  fs::create_symlink(path, container / "link.c");
  container.write(path.substr(1), "the container's");
  EXPECT_EQ(analysis::SourceFile("/../link.c", {}, stamp).line(1), "the container's");
}

TEST(ForeignPaths, SteerNoWriteOutOfTheCache) {
  const TempDir folder;
  const std::string program =
      folder.write("bin/program", *read_file(build_program("clock_reader.c")));
  const binary::SymbolOptions options{.cache_folder = folder / "deep/er/cache"};
  Notices notices;
  binary::ModuleTable modules(options, {.live = true}, notices);
  const std::string climbing = "/../../.." + program;
  keep_in_cache(modules[modules.add_user_mapping({.pid = getpid(), .path = climbing}).module],
                options, notices);
  std::vector<std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder.path())) {
    if (entry.is_regular_file() && entry.path() != program) files.push_back(entry.path());
  }
  EXPECT_THAT(files, testing::ElementsAre(testing::StartsWith(options.cache_folder + program)));
}

}  // namespace
}  // namespace hotline::test::trust
