#pragma once

#include <vector>

#include "base/flat_map.h"
#include "profile/branch_block.h"
#include "profile/sample.h"
#include "records/event.h"

namespace hotline::profile {

// Adds up the cycles in samples' branch records, by block.
class BranchCounter {
 public:
  void add(const Sample& sample, const records::Event& event);

  // Scales every block by `factor`, and forgets those that have faded away.
  void decay(double factor);

  const std::vector<BranchBlock>& blocks() const { return blocks_; }

 private:
  struct Key {
    binary::ModuleId module;
    std::optional<FileOffset> start;
    FileOffset branch;

    bool operator==(const Key&) const = default;
    friend size_t hash_value(const Key& key) {
      return hash_of(key.module, key.start.value_or(FileOffset()).value, key.branch.value);
    }
  };

  void add_run(const Key& key, u32 cycles);

  std::vector<BranchBlock> blocks_;
  FlatMap<Key, u32> indexes_;
};

}  // namespace hotline::profile
