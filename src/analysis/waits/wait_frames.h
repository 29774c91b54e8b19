#pragma once

#include "analysis/calls/frame_names.h"
#include "profile/wait_label.h"

namespace hotline::analysis {

// Where a view puts the time of a thread that is not running.
enum class WaitPlacement {
  as_sampled,       // In the C library, mostly.
  at_callers,       // In the user's own code, at the call that waits.
  on_top,           // In a frame that says what it waits for: "[mutex Registry::mu]".
  on_top_redacted,  // The same, without folders and the addresses of hosts.
};

// "CPU", "(not seen)", or what the label says. Empty for a thread that is running.
std::string_view what_is_waited_for(const profile::LabelSet& labels);

// A function in a stack.
struct StackSite {
  profile::StackId stack = profile::empty_stack;  // Ends in its frame.
  const NamedFrame* function = nullptr;
};

// The innermost of the user's own functions for which `is_skipped`, if given, does not hold.
// `names` must be prepared for the snapshot, with Naming::as_written.
StackSite own_site(const profile::Snapshot& snapshot, profile::StackId stack,
                   const FrameNames& names, bool (*is_skipped)(std::string_view function));
// The innermost that is not merely the means of waiting.
StackSite waiting_site(const profile::Snapshot& snapshot, const profile::Count& count,
                       const FrameNames& names);

profile::Snapshot with_waits_at_callers(profile::Snapshot snapshot, const FrameNames& names);
profile::Snapshot with_waits_on_top(profile::Snapshot snapshot, bool redact);

}  // namespace hotline::analysis
