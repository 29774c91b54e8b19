#pragma once

#include <memory>
#include <thread>

#include "base/flat_map.h"
#include "binary/module_table.h"
#include "profile/sample.h"

namespace hotline::commands::c2c {

// Reading debug information takes as long as reading a million samples. So once the first samples
// of a large hardware recording have shown which code contends, another thread starts on its DWARF.
class EarlyNaming final : public profile::SampleSink {
 public:
  explicit EarlyNaming(std::shared_ptr<const binary::ModuleTable> modules)
      : modules_(std::move(modules)) {}

  void on_sample(const profile::Sample& sample) override;

 private:
  std::shared_ptr<const binary::ModuleTable> modules_;
  u64 samples_ = 0;
  FlatSet<profile::Frame> contending_;  // The thread's, once it has started.
  std::jthread reader_;
};

}  // namespace hotline::commands::c2c
