#pragma once

// A function as it was written may have been compiled many times: by itself, in parts and clones,
// and inlined into others. The ELF functions that hold those copies are its *hosts*.

#include <optional>
#include <span>
#include <vector>

#include "analysis/function_ref.h"
#include "base/flat_map.h"
#include "profile/snapshot.h"

namespace hotline::analysis {

// Each unit of debug information may describe a function anew.
bool is_same_function(const binary::SourceFunction& one, const binary::SourceFunction& other);

// Which of an address's levels of inlining is the function. If it is inlined in itself, the outer.
std::optional<size_t> level_of(const binary::SourceFunction& function,
                               std::span<const binary::SourceFrame> levels);

// The function that an ELF function was compiled from. Null without debug information.
const binary::SourceFunction* source_of_symbol(const binary::Module& module,
                                               const binary::Symbol& symbol);

// A compiler inlines a large function only where it has one caller, and then keeps no other copy.
// So this one is all there is of its function, and no debug information need be read to know.
bool is_only_copy(const binary::Symbol& function);

bool is_in_function(const binary::Module& module, FunctionRef function, ElfAddress address);

// Finds the hosts of one module's functions, among those that are on any stack.
class HostIndex {
 public:
  // Takes in the frames that are new. This reads debug information.
  void update(const profile::Snapshot& snapshot, binary::ModuleId module);

  // In address order. The function's own `symbol` is always among them.
  std::vector<const binary::Symbol*> hosts_of(FunctionRef function) const;
  // Each function that is inlined at any of those frames, once.
  const std::vector<FunctionRef>& inlined_functions() const { return inlined_; }

 private:
  struct Written {
    const binary::SourceFunction* function = nullptr;
    std::vector<const binary::Symbol*> hosts;
    bool is_inlined = false;
  };

  void add(FunctionRef function, bool is_inlined);

  FlatSet<FileOffset> seen_;
  FlatMap<std::string_view, std::vector<Written>> by_linkage_name_;
  std::vector<FunctionRef> inlined_;
};

}  // namespace hotline::analysis
