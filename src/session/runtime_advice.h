#pragma once

#include <chrono>
#include <map>
#include <vector>

#include "base/notices.h"
#include "profile/sample.h"

namespace hotline::session {

// Says in the notices what to do where much of the time is in a runtime whose functions have no
// names: a line for each runtime, however many processes it has.
class RuntimeAdvice final : public profile::SampleSink {
 public:
  // A text report lists unnamed JIT code itself.
  enum class Scope { all, interpreters };

  // The arguments must outlive it.
  RuntimeAdvice(const binary::ModuleTable& modules, Notices& notices, Scope scope = Scope::all)
      : modules_(modules), notices_(notices), scope_(scope) {}

  void on_sample(const profile::Sample& sample) override;
  bool takes_sums() const override { return true; }
  void on_batch_end() override;
  // After the last record.
  void update();

 private:
  const binary::ModuleTable& modules_;
  Notices& notices_;
  Scope scope_;
  u64 samples_ = 0;
  std::vector<u64> module_samples_;
  std::map<std::string, std::string> told_;  // By topic.
  std::chrono::steady_clock::time_point last_update_ = std::chrono::steady_clock::now();
};

}  // namespace hotline::session
