#pragma once

#include <string>

#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::test {

// For NEEDS.
Lack other_roots();

// The files of another machine. Commands run there in a private mount namespace, where they also
// see /proc, /sys, /dev, /tmp and, to read only, the checkout.
class OtherRoot {
 public:
  // It starts empty.
  OtherRoot();

  // Makes it the least system of a release, such as "trixie", plus a list with commas.
  void install_debian(const std::string& suite, const std::string& packages = "") const;
  void add_file(const std::string& path, const std::string& path_inside) const;

  // A program on this machine that runs the one at `path_inside`, in the same working folder.
  // `launcher` is put before all of it.
  std::string entrance_to(const std::string& path_inside, const Arguments& launcher = {},
                          int uid = 0) const;
  // In /root, with time enough for a build.
  Outcome shell(const std::string& script) const;

 private:
  TempDir folder_;
  std::string root_ = folder_ / "root";
};

}  // namespace hotline::test
