#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/lookup.h"
#include "profile/sample.h"

namespace hotline::runtime::node {

// A private folder for the jitdumps of a launched command, which goes with this object. As a sink,
// it removes each dump once its process has ended, since a build may start thousands.
class DumpFolder final : public profile::SampleSink {
 public:
  static Lookup<std::unique_ptr<DumpFolder>> make();
  explicit DumpFolder(std::string path) : path_(std::move(path)) {}
  DumpFolder(const DumpFolder&) = delete;
  DumpFolder& operator=(const DumpFolder&) = delete;
  ~DumpFolder() override;

  // The variables, as NAME=VALUE, by which Node loads `agent` and writes here.
  std::vector<std::string> environment(const std::string& agent) const;

  void on_sample(const profile::Sample& /*sample*/) override {}
  void on_record(const records::SideBand& record) override;
  void on_batch_end() override;

 private:
  std::string path_;
  std::vector<i32> ended_;
};

}  // namespace hotline::runtime::node
