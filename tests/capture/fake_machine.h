#pragma once

#include <string>
#include <vector>

#include "capture/events/event_syntax.h"
#include "support/paths.h"

namespace hotline::test {

// The sysfs and tracefs folders of a machine that the tests do not run on.
class FakeMachine {
 public:
  // `cpus` is for one core type of a hybrid CPU.
  void add_intel_core(const std::string& name, u32 type, const std::string& cpus = {}) const;
  void add_tracepoint(const std::string& system, const std::string& name, u64 id) const;
  // "cpu/events/mem-loads"
  void write(const std::string& pmu_file, const std::string& content) const;

  std::string pmu_folder() const { return folder_ / "pmus"; }
  capture::EventNames names() const;
  std::vector<capture::EventSpec> parse(const std::string& list) const;

 private:
  TempDir folder_;
};

}  // namespace hotline::test
