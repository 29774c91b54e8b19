#pragma once

// All the views of an application count samples in one way. The choice is published like a
// snapshot, so a key in one view changes those under it too.

#include "analysis/attribution/attribution.h"
#include "tui/view.h"

namespace hotline::tui {

void publish_attribution(Application& application, analysis::Attribution attribution);
analysis::Attribution attribution_in(const Application& application);

Binding as_sampled_binding(Application& application);
Binding own_code_binding(Application& application);

// Published by whoever publishes the snapshots.
struct RuntimeSwitch {
  std::function<void()> toggle;
};
Binding runtime_binding(Application& application);

// For a title: "own code", "as sampled", both or neither.
std::vector<std::string> describe(analysis::Attribution attribution);

}  // namespace hotline::tui
