#include <gmock/gmock.h>

#include "base/file.h"
#include "support/programs.h"
#include "support/work_folder.h"

namespace hotline::test::archive_test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Archive : public InWorkFolder {
 protected:
  // Builds app/burn from app/burn.c, which both go before the archive is read.
  void build(const std::string& script) const {
    folder.write("app/burn.c", *read_file(source_path("tests/programs/capture/burn.c")));
    output_of({"sh", "-ec", script}, {.folder = folder / "app"});
  }
  void leave_the_machine() const {
    for (const char* name : {"app", ".debug", "perf.data"}) fs::remove_all(folder / name);
  }
  std::string views(const std::string& file) const {
    std::string text;
    for (const Arguments& view :
         std::vector<Arguments>{{"report", "--stdio", "-s", "dso,sym,srcline"},
                                {"script", "-F", "comm,ip,sym,dso", "--inline"},
                                {"export", "--format", "folded"},
                                {"annotate", "--stdio2", "heavy"}}) {
      text += output(view + Arguments{"-i", file});
    }
    return text;
  }
};

TEST_F(Archive, ShowsWhatTheRecordingDidWithNoneOfTheFiles) {
  for (const char* script :
       {"gcc -O2 -g burn.c -o burn", "gcc -O2 -g -Wl,--build-id=none burn.c -o burn",
        "gcc -O2 -g -gsplit-dwarf burn.c -o burn",
        "clang-19 -O2 -g -gsplit-dwarf -c burn.c; clang-19 burn.o -o burn; llvm-dwp-19 -e burn -o "
        "burn.dwp; rm burn.dwo",
        "gcc -O2 -g burn.c -o burn; cp burn twin; dwz -m common burn twin; objcopy "
        "--only-keep-debug burn burn.dbg;"
        "objcopy -S --add-gnu-debuglink=burn.dbg burn"}) {
    SCOPED_TRACE(script);
    build(script);
    output({"record", "-g", "--all-user", "app/burn", "100"});
    const std::string before = views("perf.data");
    EXPECT_THAT(before, AllOf(HasSubstr("heavy;churn"),
                              HasSubstr("value = value * 6364136223846793005ul")));
    output({"archive", "-i", "perf.data", "-o", "out", "--source"});
    leave_the_machine();
    EXPECT_EQ(views("out"), before);
    EXPECT_THAT(hotline({"annotate", "--stdio2", "-i", "out", "heavy"}).err,
                Not(HasSubstr("may not match")));
  }
}

TEST_F(Archive, PerfsRecordingsTravelAndEveryReaderOpensThem) {
  NEEDS(program("perf"));
  build("gcc -O2 -g -Wl,--build-id=none burn.c -o burn");
  output_of(
      {"perf", "record", "-N", "-e", "cpu-clock:u", "--call-graph", "dwarf", "app/burn", "100"},
      here);
  output({"archive"});
  leave_the_machine();
  const std::string file = "perf.data.hotline";
  EXPECT_THAT(output({"export", "--format", "folded", "-i", file}), HasSubstr("main;work;heavy"));
  EXPECT_THAT(output({"diff", file, file}), HasSubstr("cpu-clock"));
  EXPECT_THAT(output({"timeline", "-i", file}), HasSubstr("churn"));
  EXPECT_THAT(output({"report", file, file}), HasSubstr("heavy"));
  EXPECT_EQ(output({"evlist", file}), "cpu-clock:u\n");
  EXPECT_THAT(output_of({"sh", "-c", "cat $1 | $0 report", hotline_program(), file}, here),
              HasSubstr("heavy"));
  // Sources go only where they are asked for.
  EXPECT_THAT(output({"annotate", "--stdio2", "-i", file, "heavy"}),
              AllOf(HasSubstr("imul"), Not(HasSubstr("value = value"))));
  output({"archive", file, "-o", "again"});
  EXPECT_EQ(rows("again"), rows(file));
}

TEST_F(Archive, JavaScriptNamesAndPythonSourcesTravel) {
  NEEDS(no_sanitizer());
  NEEDS(program("node"));
  NEEDS(file(debian_python()));
  output({"record", "node", source_path("tests/programs/node/paths.js"), "0.5"});
  output({"archive", "-o", "node.hotline"});
  folder.write("app/job.py",
               "def crunch():\n    for turn in range(15_000_000):\n        turn * turn  # the hot "
               "line\ncrunch()\n");
  output({"record", debian_python(), "app/job.py"});
  output({"archive", "-o", "python.hotline", "--source"});
  leave_the_machine();
  EXPECT_THAT(output({"export", "--format", "folded", "-i", "node.hotline"}),
              HasSubstr("[paths.js];main"));
  EXPECT_THAT(output({"annotate", "--stdio", "-i", "python.hotline", "crunch"}),
              HasSubstr("# the hot line"));
}

TEST_F(Archive, SaysWhatItLacksAndNeverTakesAnotherBuild) {
  build("gcc -O2 -g burn.c -o burn");
  output({"record", "-N", "--all-user", "app/burn", "50"});
  build("gcc -O0 -g burn.c -o burn");
  EXPECT_THAT(hotline({"archive", "-o", "out"}).err,
              HasSubstr("the archive lacks 1 object, not found here: burn"));
  EXPECT_THAT(output({"report", "out"}), Not(HasSubstr("heavy")));
}

TEST_F(Archive, IsPrivateAndLosesNothingToAMistake) {
  output({"record", build_program("capture/burn.c"), "20"});
  const std::string recording = folder.read("perf.data");
  EXPECT_THAT(hotline({"archive", "-o", "./perf.data"}).err,
              HasSubstr("it is the recording that is being read"));
  EXPECT_EQ(folder.read("perf.data"), recording);
  output({"archive", "-o", "out"});
  EXPECT_EQ(fs::status(folder / "out").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  folder.write("cut", folder.read("out").substr(0, 5000));
  EXPECT_THAT(hotline({"report", "cut"}).err,
              HasSubstr("cannot read cut: the archive is cut short; copy"));

  here.environment.push_back("TMPDIR=" + folder / "spare");
  EXPECT_THAT(hotline({"report", "out"}).err, HasSubstr("set TMPDIR to a folder with room"));
  fs::create_directory(folder / "spare");
  EXPECT_THAT(output({"report", "out"}), HasSubstr("heavy"));
  EXPECT_TRUE(fs::is_empty(folder / "spare"));
}

}  // namespace
}  // namespace hotline::test::archive_test
