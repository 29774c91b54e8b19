#include "process/address_space.h"

#include <algorithm>

#include "binary/module_table.h"

namespace hotline::process {
namespace {

Mapping part_from(Mapping mapping, ProcessAddress start) {
  mapping.first_byte = mapping.locate(start);
  mapping.shared_offset = mapping.shared_offset + (start - mapping.start);
  mapping.start = start;
  return mapping;
}

Mapping part_before(Mapping mapping, ProcessAddress end) {
  mapping.end = end;
  return mapping;
}

}  // namespace

void AddressSpace::insert(const Mapping& mapping) {
  if (mapping.start >= mapping.end) return;
  const auto first = std::ranges::upper_bound(mappings_, mapping.start, {}, &Mapping::end);
  const auto last = std::ranges::lower_bound(mappings_, mapping.end, {}, &Mapping::start);

  std::vector<Mapping> pieces{mapping};
  if (first != last && first->start < mapping.start) {
    pieces.insert(pieces.begin(), part_before(*first, mapping.start));
  }
  if (first != last && std::prev(last)->end > mapping.end) {
    pieces.push_back(part_from(*std::prev(last), mapping.end));
  }
  const size_t unchanged = first - mappings_.begin();
  mappings_.insert(mappings_.erase(first, last), pieces.begin(), pieces.end());
  ends_.resize(mappings_.size());
  for (size_t index = unchanged; index < ends_.size(); ++index) ends_[index] = mappings_[index].end;
}

binary::Location AddressSpace::locate(ProcessAddress address) const {
  if (const Mapping* mapping = find(address)) return mapping->locate(address);
  return {binary::ModuleTable::unknown, FileOffset(address.value)};
}

}  // namespace hotline::process
