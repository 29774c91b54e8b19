#include "capture/system/module_watch.h"

#include <algorithm>
#include <utility>

#include "base/string_tools.h"
#include "capture/system/kernel_snapshot.h"
#include "capture/system/system_files.h"

namespace hotline::capture {

ModuleWatch::Places ModuleWatch::read_places() {
  Places places;
  const std::string listing = read_value("/proc/modules");
  for (const std::string_view line : split(listing, '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    if (words.size() >= 6) {
      places.emplace("[" + std::string(words[0]) + "]", parse_hex(words[5]).value_or(0));
    }
  }
  return places;
}

ByteBuffer ModuleWatch::new_mappings(const records::Event& tracking) {
  const auto now = std::chrono::steady_clock::now();
  if (now - last_read_ < std::chrono::seconds(1)) return {};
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
