#include "export/redaction.h"

#include <filesystem>

#include <gmock/gmock.h>

#include "export/fixtures.h"
#include "support/requirements.h"

namespace hotline::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Arguments redacted(Arguments texts) {
  std::vector<std::string*> pointers;
  for (std::string& text : texts) pointers.push_back(&text);
  exports::redact({}, pointers);
  return texts;
}

TEST(Redaction, KeepsTheLeastThatTellsPathsApart) {
  EXPECT_THAT(redacted({"/home/ann/shop/main.c", "/srv/bob/shop/cart/util.c",
                        "/srv/bob/shop/till/util.c", "/srv/bob/shop/cart/../till/util.c"}),
              ElementsAre("…/main.c", "…/cart/util.c", "…/till/util.c", "…/till/util.c"));
}

TEST(Redaction, NumbersPathsThatOnlyAUsersNameTellsApart) {
  EXPECT_THAT(redacted({"/home/ann/shop/a.c", "/home/bob/shop/a.c", "/home/ann", "/home/bob/"}),
              ElementsAre("…/a.c", "…2/a.c", "~", "~2"));
  EXPECT_THAT(redacted({"/srv/ann/app.debug", "/usr/lib/debug/srv/ann/app.debug"}),
              ElementsAre("…/app.debug", "…2/app.debug"));
}

TEST(Redaction, FindsPathsWithinMessagesAndNames) {
  EXPECT_THAT(
      redacted({"no source for /mnt/c/Users/Ann O'Neil/My Shop/a.c: Is gone; try x/y",
                "in app (/root/.debug/root/app/12ab/elf), and /proc/7/root/home/ann/b.so is newer",
                "py::run:/home/ann/job.py", "JS:*run file:///home/ann/job.js:3:1",
                "f<(lambda at ../../ann/f.cpp:3:4)>", "from https://ann:pw@debug.test/id: no"}),
      ElementsAre("no source for …/a.c: Is gone; try x/y", "in app (…/elf), and …/b.so is newer",
                  "py::run:…/job.py", "JS:*run file://…/job.js:3:1", "f<(lambda at …/f.cpp:3:4)>",
                  "from https://debug.test/id: no"));
}

TEST(Redaction, SparesTheSystemsPathsAndWhatIsNoPath) {
  const Arguments texts{"/usr/lib/x86_64-linux-gnu/libc.so.6",
                        "/usr/lib/debug/.build-id/12/ab.debug",
                        "see /proc/sys/kernel/kptr_restrict",
                        "./malloc/arena.c",
                        "cpu/mem-loads/P",
                        "net/http.(*conn).serve",
                        "Ljava/lang/String;::hashCode",
                        "Vector::operator/",
                        "//anon",
                        "andq $0xffffffffffffffc0, %rax"};
  EXPECT_EQ(redacted(texts), texts);
}

TEST(Redaction, HidesWhereTheKernelIs) {
  EXPECT_THAT(redacted({"0xffffffff9a2c1a40", "at 0xffff9a0012345ac0", "0xffffffff9a2c1008"}),
              ElementsAre("kernel_page_1+0xa40", "at kernel_page_2+0xac0", "kernel_page_1+0x8"));
  EXPECT_EQ(exports::without_long_numbers("movq -0x65d3e5c0(,%rax,8), 0x18(%rdx)"),
            "movq -0x…(,%rax,8), 0x18(%rdx)");
}

// Ann built it and Bob recorded it, in homes that the one who exports knows nothing of. One source
// file and one library have gone, so that there are notices, and a kernel address has no name.
class PrivateRecording : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* folder : {"ann/acme", "bob/first", "bob/runs"}) {
      std::filesystem::create_directories(folder_ / folder);
    }
    const std::string gone = folder_.write("ann/acme/gone.c", "void gone(void) {}\n");
    output_of({"gcc", "-g", "-o", folder_ / "ann/acme/shop", gone,
               folder_.write("ann/acme/shop.c", "int main(void) {} /* See /a/comment. */\n")});
    std::filesystem::remove(gone);

    RecordingBuilder recording;
    recording.run.command_line = {"perf", "record", "./shop", "--", "--password=hunter2"};
    recording.run.hostname = "bobs-laptop";
    recording.add_thread(100, 100, "shop");
    recording.map_kernel(0xffffffff9a000000);
    recording.map(100, 0x1000, 0x1000, folder_ / "bob/lib/libgone.so");
    const MappedBinary shop = recording.map_binary(100, folder_ / "ann/acme/shop");
    for (const u64 ip :
         {shop.address_of("main"), shop.address_of("gone"), 0x1010UL, 0xffffffff9a2c1a40UL}) {
      recording.add({.ip = ip, .count = 10});
    }
    path_ = recording.write(folder_ / "bob/runs/perf.data");
  }

  auto holds_nothing_private() const {
    return Not(testing::AnyOf(HasSubstr(folder_.path()), HasSubstr("ann/"), HasSubstr("acme"),
                              HasSubstr("bob"), HasSubstr("hunter2"), HasSubstr("9a2c1")));
  }

  TempDir folder_;
  std::string path_;
};

TEST_F(PrivateRecording, MakesAPageWithoutArgumentsHostOrFolders) {
  const std::string page = exported("html", {"-i", path_, "-v"});
  EXPECT_THAT(page, holds_nothing_private());
  for (const char* kept : {"…/perf.data", "…/shop.c", "no source for …/gone.c: ", "(…/libgone.so)",
                           "/* See /a/comment. */", "kernel_page_1+0xa40"}) {
    EXPECT_THAT(page, HasSubstr(kept));
  }
  EXPECT_THAT(exported("html", {"-i", path_, "--no-redact"}),
              AllOf(HasSubstr("--password=hunter2"), HasSubstr("bobs-laptop"), HasSubstr(path_),
                    HasSubstr(folder_ / "ann/acme/shop.c"), HasSubstr("0xffffffff9a2c1a40")));
}

TEST_F(PrivateRecording, MakesSuchAPageOfADifference) {
  const std::string earlier = folder_ / "bob/first/perf.data";
  std::filesystem::copy_file(path_, earlier);
  const Arguments diff{hotline_program(), "diff", "--format=html", "-v", "-s", "srcline",
                       earlier,           path_};
  const std::string page = output_of(diff);
  EXPECT_THAT(page, holds_nothing_private());
  EXPECT_EQ(data_of_page(page)["title"], "…/first/perf.data → …/runs/perf.data");
  EXPECT_THAT(output_of(diff + Arguments{"--no-redact"}), HasSubstr(path_));
}

TEST_F(PrivateRecording, MakesSuchAProfileForFirefox) {
  EXPECT_THAT(exported("firefox", {"-i", path_}),
              AllOf(holds_nothing_private(), HasSubstr("…/shop.c"), HasSubstr("…/libgone.so")));
  EXPECT_THAT(exported("firefox", {"-i", path_, "--no-redact"}),
              HasSubstr(folder_ / "ann/acme/shop.c"));
}

TEST_F(PrivateRecording, GivesPprofOnlyThePathsThatItsListingsNeed) {
  NEEDS(program("go"));
  const std::string profile = exported("pprof", {"-i", path_});
  EXPECT_THAT(read_with_pprof(profile, {"-raw", "-symbolize=none"}),
              AllOf(HasSubstr(" …/shop "), HasSubstr("a40 M="), Not(HasSubstr("bob")),
                    Not(HasSubstr("9a2c1"))));
  EXPECT_THAT(read_with_pprof(profile, {"-list", "main"}), HasSubstr("int main(void) {}"));
}

}  // namespace
}  // namespace hotline::test
