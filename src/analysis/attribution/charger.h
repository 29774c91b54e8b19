#pragma once

#include <functional>
#include <memory>

#include "analysis/attribution/causes.h"
#include "base/flat_map.h"
#include "profile/snapshot.h"

namespace hotline::analysis {

// Moves timer samples from where they landed to the instructions that caused them. Samples stay
// whole and within their module, and no total changes. Keep one for a whole run, so that it decodes
// each function once. One thread at a time may call, and not the screen's.
class Charger {
 public:
  // Which of a module's samples are to be moved. Any thread may be asked.
  enum class Extent : u8 { none, on_lines, all };
  using Choice = std::function<Extent(const binary::Module&)>;

  // If nothing moves, the result is `snapshot` itself.
  profile::SharedSnapshot charge(const profile::SharedSnapshot& snapshot, const Choice& choice,
                                 Reach reach);

 private:
  class Pass;

  FlatMap<const binary::Symbol*, std::shared_ptr<const isa::FlowGraph>> decoded_;
};

}  // namespace hotline::analysis
