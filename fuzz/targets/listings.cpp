// The kernel's listings, kallsyms and /proc/PID/maps, and the gate that all foreign text passes.

#include "base/printable.h"
#include "base/string_tools.h"
#include "binary/kernel/kallsyms.h"
#include "capture/system/process_snapshot.h"
#include "fuzz/targets/targets.h"

namespace hotline::fuzz {
namespace {

void read_as_kallsyms(std::string_view text) {
  const binary::Kallsyms list(text);
  require(!list.is_hidden() || list.tables().empty());
  for (const auto& [owner, table] : list.tables()) {
    for (const binary::Symbol& function : table.all()) {
      require(!function.linkage_name.empty() && table.find(function.start) == &function);
    }
  }
}

void read_as_maps(std::string_view text) {
  const records::Event event;
  ByteBuffer encoded;
  while (!text.empty()) {
    const std::optional<records::MmapRecord> mapping = capture::parse_maps_line(take_line(text));
    if (!mapping) continue;
    encoded.clear();
    records::Encoder(event, encoded).mmap(*mapping);
    const records::MmapRecord decoded = records::decode_mmap(records::Record(encoded.data()));
    require(decoded.size > 0 && decoded.start == mapping->start);
  }
}

}  // namespace

void fuzz_listings(Bytes input) {
  const std::string_view text = text_of(input);
  read_as_kallsyms(text);
  read_as_maps(text);

  const std::string shown = printable(text.substr(0, 64));
  require(printable(shown) == shown && display_width(clip_to_width(shown, 20)) <= 20);
}

}  // namespace hotline::fuzz
