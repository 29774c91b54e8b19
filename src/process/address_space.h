#pragma once

#include <vector>

#include "binary/module.h"

namespace hotline::process {

struct Mapping {
  ProcessAddress start;
  ProcessAddress end;
  binary::Location first_byte;
  binary::ModuleKind kind = binary::ModuleKind::unknown;
  bool executable = false;
  // Nonzero for MAP_SHARED memory, and equal for all mappings of the same memory.
  u32 shared_memory = 0;
  // Where `start` is in that memory.
  FileOffset shared_offset;

  bool contains(ProcessAddress address) const { return address - start < end - start; }
  binary::Location locate(ProcessAddress address) const {
    return {first_byte.module, first_byte.offset + (address - start)};
  }
  bool operator==(const Mapping&) const = default;
};

// What is mapped where, at one moment. The kernel never reports an unmapping, so a new mapping
// replaces whatever it overlaps.
class AddressSpace {
 public:
  void insert(const Mapping& mapping);

  // Null if nothing is mapped there. Valid until the next insertion.
  const Mapping* find(ProcessAddress address) const {
    if (ends_.empty()) return nullptr;
    // With no branch to mispredict, the searches for a stack's frames overlap.
    size_t first = 0;
    for (size_t count = ends_.size(); count > 1; count -= count / 2) {
      first += ends_[first + count / 2 - 1] <= address ? count / 2 : 0;
    }
    return mappings_[first].contains(address) ? &mappings_[first] : nullptr;
  }

  // In the [unknown] module if nothing is mapped there.
  binary::Location locate(ProcessAddress address) const;

  size_t size() const { return ends_.size(); }
  const std::vector<Mapping>& mappings() const { return mappings_; }

 private:
  std::vector<Mapping> mappings_;     // Sorted and disjoint.
  std::vector<ProcessAddress> ends_;  // Theirs, eight to a cache line.
};

}  // namespace hotline::process
