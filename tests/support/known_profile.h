#pragma once

#include <memory>
#include <string>

#include "profile/snapshot.h"
#include "support/subprocess.h"

namespace hotline::test {

struct KnownProfileOptions {
  bool stacks = false;
  bool page_faults = false;
  bool grouped = false;
};

// A made-up recording of real binaries, with 100 samples of cpu-clock, so each is one percent:
//
//   samples  command     pid  tid  cpu  function              callers
//        40  shop        100  100    0  heavy                 serve main
//        15  worker one  100  101    1  heavy                 recurse recurse recurse serve
//        12  shop        100  100    0  light                 main
//         9  worker one  100  101    1  copy_part, libpart    serve
//         8  other       200  200    1  light                 main
//         6  shop        100  100    0  do_work, kernel       main
//         5  other       200  200    1  poll_idle, kernel
//         3  shop        100  100    0  Shelf<...>::restock   main
//         2  other       200  200    1  0x1234, not mapped
//
// Page faults, of period 10, are 3 in shop's light and 1 in copy_part.
class KnownProfile {
 public:
  explicit KnownProfile(KnownProfileOptions options = {});

  // What makes `report`, hotline's or perf's, read it.
  Arguments input() const { return {"-i", path_, "--kallsyms", kallsyms_}; }
  const std::string& path() const { return path_; }

  // It keeps the binaries in place for as long as it lives.
  profile::SharedSnapshot snapshot() const;

 private:
  std::shared_ptr<TempDir> folder_ = std::make_shared<TempDir>();
  std::string kallsyms_;
  std::string path_;
};

}  // namespace hotline::test
