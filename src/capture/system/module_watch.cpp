#include "capture/system/module_watch.h"

#include <algorithm>
#include <utility>

#include "capture/system/kernel_snapshot.h"
#include "capture/system/module_list.h"
#include "capture/system/system_files.h"

namespace hotline::capture {

ModuleWatch::Places ModuleWatch::read_places() {
  Places places;
  for (const LoadedModule& module : list_loaded_modules()) {
    places.emplace(module.mapping_name(), module.start.value);
  }
  return places;
}

ByteBuffer ModuleWatch::new_mappings(const records::Event& tracking) {
  const auto now = std::chrono::steady_clock::now();
  const std::string device_events = read_value("/sys/kernel/uevent_seqnum");
  const bool is_quiet = std::exchange(device_events_, device_events) == device_events;
  if (is_quiet && now - last_read_ < std::chrono::seconds(1)) return {};
  last_read_ = now;
  const Places before = std::exchange(known_, read_places());
  if (std::ranges::includes(before, known_)) return {};

  ByteBuffer bytes;
  records::Encoder output(tracking, bytes);
  for (const KernelPart& part : find_kernel_parts()) {
    const Places::value_type place{part.mapping_name, part.start.value};
    if (!known_.contains(place) || before.contains(place)) continue;
    describe_kernel_part(part, output, {.id = tracking.ids.empty() ? 0 : tracking.ids.front()});
  }
  return bytes;
}

}  // namespace hotline::capture
