#pragma once

#include <chrono>
#include <set>
#include <string>

#include "base/architecture.h"
#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::test {

struct GuestOptions {
  // x86-64 has two CPUs and software events. arm64 has one CPU, and a PMU that counts cycles.
  Architecture architecture = Architecture::x86_64;
  std::string hotline = hotline_program();  // For arm64, a cross build.
  std::string sysroot;                      // Searched for libraries before this machine's folders.
  std::string suite = "bookworm";           // The release of Debian whose kernel it boots.
  std::chrono::seconds timeout{900};
};

// For NEEDS(guest()).
Lack guest(Architecture architecture = Architecture::x86_64);

// Debian's kernel under QEMU, with busybox: a whole system that a test may sample and reconfigure.
// A boot takes many seconds, so put many steps in one script, in a suite whose name starts with
// Slow.
//
//   Guest guest;
//   guest.add_program(build_program("spin.c"));
//   guest.boot("step all hotline record -a -o all.data -- spin");
//   EXPECT_EQ(guest.step("all").status, 0);
//   run_hotline({"report", "-i", guest.result("all.data")});
//
// The script runs as root in /work, with /proc, /sys, /dev, tracefs and cgroup2 mounted. Beside
// busybox's commands it has `step NAME COMMAND...`, which saves the outcome, and `as_nobody
// COMMAND...`. All that it leaves in /work comes back.
class Guest {
 public:
  explicit Guest(GuestOptions options = {});

  // Puts it in /bin, with the libraries that it is linked to.
  void add_program(const std::string& path);
  // A library that is loaded on demand, by its file name: "libLLVM.so.19.1".
  void add_library(const std::string& name);
  void add_file(const std::string& path, const std::string& path_in_guest);
  // Loads it before the script runs, after those that it depends on: "zram".
  void add_module(const std::string& name);

  // Returns the script's own outcome. Throws, with the steps begun and the kernel's messages, if it
  // did not finish.
  Outcome boot(const std::string& script);

  // These throw if the script left no such step or file.
  Outcome step(const std::string& name) const;
  std::string read(const std::string& name) const { return folder_.read("results/" + name); }
  std::string result(const std::string& name) const { return folder_ / ("results/" + name); }

 private:
  void add_libraries_of(const std::string& path);
  std::string find_library(const std::string& name) const;
  Arguments qemu_command() const;

  GuestOptions options_;
  std::string packages_;
  TempDir folder_;
  std::set<std::string> added_;
  std::string module_loading_;
};

}  // namespace hotline::test
