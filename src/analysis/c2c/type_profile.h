#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/c2c/data_uses.h"

namespace hotline::analysis::c2c {

// All text is raw, and all shares are of the whole run.
struct MemberHeat {
  binary::Extent extent;
  std::string name;  // Empty for a hole.
  std::string type;
  double percent = 0;
  double written_percent = 0;
};

struct TypeHeat {
  std::string name;
  u64 size = 0;
  double percent = 0;               // With the structures that it holds.
  std::vector<MemberHeat> members;  // By offset.
};

struct TypeProfile {
  bool is_time = true;          // Otherwise the shares are of hardware samples.
  double percent = 0;           // In any structure.
  std::vector<TypeHeat> types;  // Hottest first.
};

// Sums samples by the members of the user's structures.
class TypeProfiler final : public profile::SampleSink {
 public:
  // Both must outlive it.
  TypeProfiler(const records::RunDescription& run, const binary::ModuleTable& modules)
      : run_(run), uses_(run, modules) {}

  void on_sample(const profile::Sample& sample) override;
  TypeProfile profile() const;

 private:
  TypeHeat& heat_of(const binary::Type& type);

  const records::RunDescription& run_;
  DataUseFinder uses_;
  // Each unit has its own copy of a type. Until the end, the shares are sums of weights.
  FlatMap<const binary::Type*, TypeHeat*> by_copy_;
  std::map<std::string, TypeHeat> by_layout_;
  double whole_ = 0;
  double in_structures_ = 0;
};

}  // namespace hotline::analysis::c2c
