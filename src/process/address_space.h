#pragma once

#include <memory>
#include <vector>

#include "binary/module.h"

namespace hotline::process {

struct Mapping {
  ProcessAddress start;
  ProcessAddress end;
  binary::Location first_byte;
  binary::ModuleKind kind = binary::ModuleKind::unknown;
  bool executable = false;
  bool is_constant = false;  // Private, and not writable.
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
//
// It is a B+ tree whose nodes are copied on write. So an insertion takes logarithmic time, and a
// fork takes constant time, however many mappings there are. Most processes fit in the root.
//
// A look-up that finds nothing gives null. Any other result is valid until the next insertion.
class AddressSpace {
 public:
  void insert(const Mapping& mapping);

  const Mapping* find(ProcessAddress address) const {
    const Mapping* next = first_ending_after(address);
    return next != nullptr && next->start <= address ? next : nullptr;
  }
  // `hint` may hold anything. Kept for nearby addresses, it mostly saves the search.
  const Mapping* find(ProcessAddress address, u8& hint) const {
    const Node& leaf = leaf_for(address);
    if (hint < leaf.ends.size() && leaf.mappings[hint].contains(address)) [[likely]] {
      return &leaf.mappings[hint];
    }
    if (leaf.ends.empty()) return nullptr;
    hint = leaf.index_for(address);
    return leaf.mappings[hint].contains(address) ? &leaf.mappings[hint] : nullptr;
  }
  // In the [unknown] module if nothing is mapped there.
  binary::Location locate(ProcessAddress address) const;

  // The mapping that holds the address, or else the nearest above it.
  const Mapping* first_ending_after(ProcessAddress address) const {
    if (address >= end()) return nullptr;
    const Node& leaf = leaf_for(address);
    return &leaf.mappings[leaf.index_for(address)];
  }
  // The mapping that holds the address, or else the nearest below it.
  const Mapping* last_starting_by(ProcessAddress address) const {
    return root_.last_starting_by(address);
  }

  // Where the highest mapping ends. Zero if there is none.
  ProcessAddress end() const { return root_.ends.empty() ? ProcessAddress() : root_.ends.back(); }
  bool has_had_jit_code() const { return has_had_jit_code_; }

 private:
  // A leaf has mappings, and any other node has children. Only the root may be empty.
  struct Node {
    std::vector<ProcessAddress> ends;  // Of each mapping or child, ascending.
    std::vector<Mapping> mappings;
    std::vector<std::shared_ptr<Node>> children;

    // The first entry that ends after the address, or else the last.
    size_t index_for(ProcessAddress address) const {
      // With no branch to mispredict, the searches for a stack's frames overlap.
      size_t first = 0;
      for (size_t count = ends.size(); count > 1; count -= count / 2) {
        first += ends[first + count / 2 - 1] <= address ? count / 2 : 0;
      }
      return first;
    }
    const Mapping* last_starting_by(ProcessAddress address) const;

    // Clears the range of `mapping`, and with `insert` puts it there. It may leave the node empty
    // or overfull, for its parent to mend.
    void replace(const Mapping& mapping, bool insert);
    void replace_in_leaf(const Mapping& mapping, bool insert);
    void replace_in_child(size_t index, const Mapping& mapping, bool insert);
    void mend_child(size_t index);
  };

  const Node& leaf_for(ProcessAddress address) const {
    const Node* node = &root_;
    while (!node->children.empty()) node = node->children[node->index_for(address)].get();
    return *node;
  }

  Node root_;
  bool has_had_jit_code_ = false;
};

}  // namespace hotline::process
