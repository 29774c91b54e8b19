#include "capture/system/module_watch.h"

#include <algorithm>
#include <utility>

#include "capture/system/kernel_snapshot.h"
#include "capture/system/module_list.h"

namespace hotline::capture {

ModuleWatch::Places ModuleWatch::read_places() {
  Places places;
  for (const LoadedModule& module : list_loaded_modules()) {
    places.emplace(module.mapping_name(), module.start.value);
  }
  return places;
}

bool ModuleWatch::saw_device_event() {
  if (!device_counter_) return false;
  const Lookup<std::string> count = read_file(*device_counter_);
  return count && std::exchange(device_events_, *count) != *count;
}

ByteBuffer ModuleWatch::new_mappings(const records::Event& tracking) {
  const auto now = std::chrono::steady_clock::now();
  if (!saw_device_event() && now - last_read_ < std::chrono::seconds(1)) return {};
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
