#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "analysis/hot_spots.h"
#include "tui/key.h"

namespace hotline::tui {

// The call graph of one snapshot, with each function as a row.
struct FunctionCalls {
  profile::SharedSnapshot snapshot;
  analysis::Attribution attribution;
  analysis::CallGraph graph;
};

// Makes the call graphs that the flame graph and the callers view show: one event's stacks, in the
// threads that the browser was zoomed into, with functions as its list has them. Any thread but the
// screen's may call build().
class CallSource {
 public:
  explicit CallSource(analysis::HotSpotQuery list) : list_(std::move(list)) {}

  // Each snapshot must be of the same run.
  std::shared_ptr<const FunctionCalls> build(const profile::SharedSnapshot& snapshot,
                                             analysis::Attribution attribution);

  // For a title: the event, any thread that it is limited to, and how samples are counted.
  std::string describe(const FunctionCalls& calls) const;

 private:
  const analysis::HotSpotQuery list_;

  std::mutex mutex_;
  analysis::Attributor attributor_;
  std::optional<analysis::FrameNames> names_;
  std::shared_ptr<const FunctionCalls> latest_;
};

// What the call views share, and pass on when one opens the other.
struct CallContext {
  std::shared_ptr<CallSource> source;
  // Opens the annotation of a frame's function, or says why it cannot.
  std::function<void(const analysis::NamedFrame&)> annotate;
};

constexpr Key callers_key = 'c';
constexpr Key flame_key = 'g';

// A frame's label in at most `width` columns.
std::string fitted_label(const analysis::NamedFrame& frame, int width);

}  // namespace hotline::tui
