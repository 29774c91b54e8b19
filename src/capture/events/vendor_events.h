#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/lookup.h"
#include "base/shared_library.h"
#include "capture/events/event_catalog.h"
#include "capture/events/event_spec.h"

namespace hotline::capture {

// The events in the CPU maker's manual, by the names in libpfm4. Its tables are large, so it is
// loaded only when a name is not found elsewhere.
class VendorEvents {
 public:
  static Lookup<VendorEvents> load();

  // "inst_retired.any_p", or libpfm4's own "skl::INST_RETIRED:ANY_P:c=2".
  std::optional<EventSpec> find(const std::string& name) const;

  // Those of this machine's cores.
  std::vector<ListedEvent> all() const;

 private:
  explicit VendorEvents(SharedLibrary library) : library_(library) {}

  void add_event(int index, std::vector<ListedEvent>& events) const;

  SharedLibrary library_;
};

}  // namespace hotline::capture
