#include <filesystem>

#include <gmock/gmock.h>

#include "base/file.h"
#include "base/string_tools.h"
#include "install/installed.h"
#include "install/other_root.h"
#include "support/guest.h"
#include "support/programs.h"

namespace hotline::test::install {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class SlowPortable : public testing::Test {
 protected:
  void SetUp() override {
    NEEDS(program("micromamba"));
    NEEDS(no_sanitizer());
    NEEDS(sampling());
    NEEDS(two_cpus());
    tarball = path_from_script("build-portable");
  }

  static std::string shell(const std::string& script) { return output_of({"sh", "-ec", script}); }

  // The loader and four libraries of glibc 2.28, and the program.
  void make_bare(const OtherRoot& root) const {
    const std::string glibc =
        source_path("build/conda/toolchain-amd64/x86_64-conda-linux-gnu/sysroot");
    for (const std::string name :
         {"ld-linux-x86-64.so.2", "libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0"}) {
      const std::string path = "/lib64/" + name;
      root.add_file(glibc + path, path);
    }
    root.add_file(portable, "/hotline");
  }

  const std::string portable = source_path("build/portable/hotline");
  std::string tarball;
};

TEST_F(SlowPortable, IsSmallAndTellsNothingOfWhereItWasBuilt) {
  EXPECT_LT(std::filesystem::file_size(portable), 30'000'000);
  const std::string bytes = *read_file(portable);
  EXPECT_EQ(bytes.find(source_path("")), std::string::npos);
  EXPECT_THAT(output_of({"readelf", "--dynamic", portable}), Not(ContainsRegex("R(UN)?PATH")));
}

TEST_F(SlowPortable, ItsTarballHasTheManualTheLicencesAndTheSource) {
  const TempDir folder;
  output_of({"tar", "-xf", tarball, "--strip-components=1", "-C", folder.path()});
  output_of({"cmp", portable, folder / "bin/hotline"});
  EXPECT_THAT(folder.read("share/man/man1/hotline.1"), HasSubstr("annotate"));
  EXPECT_THAT(folder.read("share/bash-completion/completions/hotline"), HasSubstr("c2c"));
  EXPECT_THAT(folder.read("share/doc/hotline/docs/install.md"), HasSubstr("portable"));
  EXPECT_THAT(folder.read("NOTICE.md"), HasSubstr("elfutils"));
  EXPECT_THAT(folder.read("licences/common-licenses/LGPL-3"), HasSubstr("Version 3"));
  EXPECT_THAT(folder.read("licences/common-licenses/GPL-3"), HasSubstr("Version 3"));

  // The linker's map says what was linked in.
  const std::map<std::string, std::string> other_names{{"dw", "elfutils"},
                                                       {"elf", "elfutils"},
                                                       {"ncursesw", "ncurses"},
                                                       {"tinfo", "ncurses"},
                                                       {"z", "zlib"},
                                                       {"gcc", "gcc-runtime"},
                                                       {"gcc_eh", "gcc-runtime"},
                                                       {"stdc++", "gcc-runtime"},
                                                       {"c_nonshared", "glibc"}};
  const std::string archives = shell("grep -o '/lib[^/]*\\.a(' " + portable +
                                     ".map | sed 's/.lib//; s/.a($//; s/^LLVM.*/llvm/; "
                                     "s/^hotline.*/hotline/' | tr A-Z a-z | sort -u");
  EXPECT_GT(split(archives, '\n').size(), 15);
  for (const std::string_view archive : split(archives, '\n')) {
    const auto other = other_names.find(std::string(archive));
    const std::string name = other != other_names.end() ? other->second : std::string(archive);
    EXPECT_TRUE(read_file(folder / ("licences/" + name)) ||
                read_file(folder / ("licences/lib" + name)))
        << archive;
  }

  // The source is whole, and of the very version that was linked.
  shell("cd " + folder.path() + R"sh(/source
    dpkg-source -x elfutils_$(sed -n 's/^libdw-dev\s//p' ../licences/versions).dsc
    dpkg-source -x libiberty_$(sed -n 's/^libiberty-dev\s//p' ../licences/versions).dsc
    tar -xf hotline-*.tar.gz
    cd hotline-*/
    cmake -B build -DBUILD_TESTING=OFF
    test -x scripts/build-portable)sh");
}

TEST_F(SlowPortable, WorksInAnAllButEmptyRoot) {
  NEEDS(other_roots());
  const OtherRoot root;
  make_bare(root);
  const std::string hotline = root.entrance_to("/hotline");
  expect_main_commands_work(hotline);
  const std::string findings = output_of({hotline, "doctor"});
  EXPECT_THAT(findings, ContainsRegex("Annotation +yes +LLVM 19 \\(built in\\)"));
  EXPECT_THAT(findings, ContainsRegex("Pushing +no +record --push needs libcurl"));
}

TEST_F(SlowPortable, WorksThereWithTheCallsOfLinux418) {
  NEEDS(other_roots());
  const OtherRoot root;
  make_bare(root);
  const std::string hotline = root.entrance_to("/hotline", as_on_linux_4_18());
  EXPECT_THAT(output_of({hotline, "doctor"}), ContainsRegex("pidfd_open +no"));
  expect_main_commands_work(hotline);
}

// As docs/permissions.md has it for Docker and Kubernetes.
TEST_F(SlowPortable, NamesAContainersProgramFromTheHostAndFromBesideIt) {
  NEEDS(other_roots());
  const OtherRoot container;
  const std::string burn = build_program("capture/burn.c", {.flags = {"-O2", "-g", "-static"}});
  container.add_file(burn, "/web");
  const Subprocess runtime(
      {container.entrance_to("/web", {"unshare", "--pid", "--fork", "--mount-proc"}, 65534),
       "60000"});
  std::string pid;
  ASSERT_TRUE(eventually([&] {
    pid = trim(run({"pgrep", "-x", "-P", std::to_string(runtime.pid()), "web"}).out);
    return !pid.empty();
  }));

  const OtherRoot beside;
  make_bare(beside);
  const Arguments joining{
      "nsenter",  "--pid",
      "--target", pid,
      "unshare",  "--mount-proc",
      "setpriv",  "--bounding-set=-all,+dac_override,+setuid,+sys_chroot,+sys_admin,+sys_ptrace"};
  const Arguments record{"record", "-g", "--tree", "-p"};
  for (const Arguments& command :
       {Arguments{portable} + record + Arguments{pid},
        as_on_linux_4_18() + Arguments{portable} + record + Arguments{pid},
        Arguments{beside.entrance_to("/hotline", joining)} + record + Arguments{"1"}}) {
    const TempDir home;
    const RunOptions there{.folder = home.path(), .environment = {"HOME=" + home.path()}};
    output_of(command + Arguments{"--", burn, "1000"}, there);
    EXPECT_THAT(output_of({portable, "export", "--format", "folded", "-o", "-"}, there),
                ContainsRegex("web;_start;.*main;(.*;)?heavy"))
        << command.front();
  }
}

TEST_F(SlowPortable, WorksOnDebian11And13) {
  NEEDS(other_roots());
  for (const char* suite : {"bullseye", "trixie"}) {
    SCOPED_TRACE(suite);
    const OtherRoot root;
    root.install_debian(suite);
    root.add_file(portable, "/usr/local/bin/hotline");
    expect_main_commands_work(root.entrance_to("/usr/local/bin/hotline"));
    const Outcome own = root.shell(
        "/usr/local/bin/hotline record -g -- perl -e '$x += $_ for 1..2e7';"
        "/usr/local/bin/hotline export --format folded -o -");
    EXPECT_THAT(own.out, ContainsRegex("__libc_start_main;.*main;perl_run;Perl_runops_standard"))
        << own;
  }
}

TEST_F(SlowPortable, WorksUnderTheKernelOfDebian11) {
  NEEDS(guest());
  Guest guest({.hotline = portable, .suite = "bullseye"});
  guest.add_module("overlay");
  for (const char* source : {"capture/burn.c", "sharing/two_globals.c"}) {
    guest.add_program(build_program(source, {.flags = {"-O2", "-g", "-pthread"}}));
  }
  const Outcome script = guest.boot(*read_file(source_path("tests/install/old_guest.sh")));
  ASSERT_EQ(script.status, 0) << script;
  EXPECT_THAT(guest.step("doctor").out, HasSubstr("Linux 5.10."));
  EXPECT_THAT(guest.step("doctor").out, ContainsRegex("attr.build_id +no"));
  EXPECT_THAT(guest.step("doctor").out, Not(HasSubstr("pidfd_open")));
  EXPECT_THAT(guest.step("top").out, ContainsRegex("[5-7][0-9]\\.[0-9]+% +burn +\\[.\\] heavy"));
  EXPECT_THAT(guest.step("stacks").out, ContainsRegex("_start;.*main;(.*;)?heavy"));
  EXPECT_THAT(guest.step("annotate").out, ContainsRegex("[0-9]\\.[0-9]+ .*mul"));
  EXPECT_THAT(guest.step("c2c").out,
              testing::AllOf(HasSubstr("FALSE SHARING"), HasSubstr("bytes_out")))
      << guest.step("c2c");
  EXPECT_THAT(guest.step("container").out, ContainsRegex("inside +\\[.\\] heavy"));
  EXPECT_THAT(guest.step("container").out, HasSubstr("[k] "));
}

}  // namespace hotline::test::install
