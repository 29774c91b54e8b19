#pragma once

#include <functional>
#include <vector>

#include "isa/flow_graph.h"
#include "isa/x86/step.h"

namespace hotline::isa::x86 {

// One function, with what each instruction does to registers and memory.
class Routine {
 public:
  Routine(Bytes code, ElfAddress start);

  size_t size() const { return steps_.size(); }
  const Step& operator[](size_t index) const { return steps_[index]; }
  // It numbers the instructions in the same way.
  const FlowGraph& flow() const { return flow_; }

  // The steps for which `stops` holds that can be the last such to run before this one.
  struct Reach {
    std::vector<size_t> steps;
    bool entry = false;    // There may have been none since the function was called.
    bool unknown = false;  // Some way here cannot be followed.
  };
  Reach last_before(size_t index, const std::function<bool(const Step&)>& stops) const;

 private:
  FlowGraph flow_;
  std::vector<Step> steps_;
};

}  // namespace hotline::isa::x86
