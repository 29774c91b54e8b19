#pragma once

#include <chrono>
#include <set>
#include <string>

#include "base/bytes.h"
#include "base/file.h"
#include "records/event.h"

namespace hotline::capture {

// The kernel reports no loading of modules, and gives a new one the place of one that has gone. Its
// samples would then get that one's names, so the list of modules is read every second, and sooner
// when the kernel has sent a device event, as it does for each module that it has loaded.
class ModuleWatch {
 public:
  // Mapping records, laid out for `tracking`, of the modules that have come since the last time.
  ByteBuffer new_mappings(const records::Event& tracking);

 private:
  // Each module's name and address.
  using Places = std::set<std::pair<std::string, u64>>;
  static Places read_places();
  bool saw_device_event();

  // It stays open, since it is read for every batch of records.
  Lookup<Descriptor> device_counter_ = open_regular_file("/sys/kernel/uevent_seqnum");
  std::string device_events_;  // How many there have been.
  Places known_ = read_places();
  std::chrono::steady_clock::time_point last_read_ = std::chrono::steady_clock::now();
};

}  // namespace hotline::capture
