#pragma once

#include <string>

#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::test::pmu {

// Runs hotline on a machine that tests/programs/capture/pmu_stand_in.c plays, with a made-up sysfs
// in a private mount namespace. It shows how hotline reacts, and not what a kernel does.
class StandIn {
 public:
  StandIn(std::string machine, bool unprivileged);

  Outcome hotline(const Arguments& arguments) const;
  // Standard output. Throws unless it succeeds.
  std::string output(const Arguments& arguments) const;
  // The hardware events that the last command sampled, a line each: "type 0 config 0 precision 2".
  std::string opened() const { return folder_.read("log"); }

 private:
  void write(const std::string& pmu_file, const std::string& content) const;
  void add_intel_core(const std::string& name, int type) const;
  void add_arm_core(const std::string& name, int type, const std::string& cpus) const;
  void add_zen4() const;

  std::string machine_;
  bool unprivileged_;
  TempDir folder_;
};

}  // namespace hotline::test::pmu
