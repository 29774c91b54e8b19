#pragma once

#include <span>

#include "base/flat_map.h"
#include "binary/module_table.h"

namespace hotline::binary {

// Finds the modules that are one build, as several machines have loaded it, and picks one of them
// to stand for the others. Modules that cannot be shown to be the same stay apart.
class SameBuilds {
 public:
  SameBuilds() = default;
  // Only `used` are looked at, because a look may load a module's symbols.
  SameBuilds(const ModuleTable& modules, std::span<const ModuleId> used);

  // The same byte of code, in the module that was picked.
  Location operator()(Location location) const {
    const auto move = moves_.find(location.module);
    if (move == moves_.end()) return location;
    return {move->second.module, location.offset + move->second.shift};
  }

 private:
  struct Move {
    ModuleId module;
    u64 shift;
  };

  FlatMap<ModuleId, Move> moves_;
};

}  // namespace hotline::binary
