#include "session/recorded_builds.h"

#include <set>

namespace hotline::session {
namespace {

class BuildCollector final : public profile::SampleSink {
 public:
  void add(const RecordedBuild& found) {
    if (!found.build.id.empty() && known_.emplace(found.build.id.hex(), found.build.path).second)
      builds_.push_back(found);
  }

  void on_sample(const profile::Sample& sample) override {
    for (const profile::SampledFrame& caller : sample.stack) sampled_.insert(caller.frame.module);
  }

  void on_record(const records::SideBand& record) override {
    const auto* mapping = record.as<records::MmapRecord>();
    if (mapping == nullptr || mapping->mode != records::CpuMode::user) return;
    add({{std::string(mapping->path), mapping->build_id}});
    add({{std::string(mapping->path), mapping->evidence.content_id}, true});
  }

  std::vector<RecordedBuild> finish(const binary::ModuleTable& modules) && {
    FlatSet<BuildId> sampled;
    for (const binary::ModuleId module : sampled_) sampled.insert(modules[module].fingerprint());
    for (RecordedBuild& found : builds_) found.is_sampled = sampled.contains(found.build.id);
    return std::move(builds_);
  }

 private:
  std::vector<RecordedBuild> builds_;
  std::set<std::pair<std::string, std::string>> known_;
  binary::ModuleSet sampled_;
};

}  // namespace

std::vector<RecordedBuild> builds_in(Input& input) {
  BuildCollector collector;
  for (const records::RecordedBuildId& listed : input.description()->build_ids)
    collector.add({listed});
  input.run({&collector}, {.report_truncation = false});
  return std::move(collector).finish(*input.modules());
}

}  // namespace hotline::session
