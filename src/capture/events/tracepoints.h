#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/error.h"
#include "capture/events/event_spec.h"

namespace hotline::capture {

// The kernel's tracepoints, as tracefs lists them.
class Tracepoints {
 public:
  // Where tracefs is mounted. Empty if it is not.
  static std::string system_folder();

  explicit Tracepoints(std::string folder = system_folder()) : folder_(std::move(folder)) {}

  // Nothing if this user can read them.
  std::optional<Error> why_unreadable() const;

  // "sched:sched_switch", and the others that match both shell patterns.
  std::vector<std::string> names(const std::string& system = "*",
                                 const std::string& event = "*") const;
  // `name` is one of names().
  EventSpec spec_of(const std::string& name) const;

  // The formats of the tracepoints among `events`, as recordings store them.
  ByteBuffer tracing_data(std::span<const EventSpec> events) const;

 private:
  std::string folder_;
};

}  // namespace hotline::capture
