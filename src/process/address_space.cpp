#include "process/address_space.h"

#include <algorithm>
#include <array>

#include "binary/module_table.h"

namespace hotline::process {
namespace {

constexpr size_t most_entries_in_node = 64;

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

template <typename Entry>
std::vector<Entry> take_upper_half(std::vector<Entry>& entries) {
  const auto middle = entries.begin() + entries.size() / 2;
  std::vector<Entry> upper(middle, entries.end());
  entries.erase(middle, entries.end());
  entries.shrink_to_fit();
  return upper;
}

}  // namespace

void AddressSpace::insert(const Mapping& mapping) {
  if (mapping.start >= mapping.end) return;
  has_had_jit_code_ |= mapping.kind == binary::ModuleKind::jit && mapping.executable;
  root_.replace(mapping, true);
  if (root_.ends.size() <= most_entries_in_node) return;
  const ProcessAddress highest = end();
  root_ = {.ends = {highest}, .children = {std::make_shared<Node>(std::move(root_))}};
  root_.mend_child(0);
}

void AddressSpace::Node::replace(const Mapping& mapping, bool insert) {
  if (children.empty()) return replace_in_leaf(mapping, insert);
  const size_t first = index_for(mapping.start);
  const size_t last = index_for(mapping.end - 1);
  if (last != first) {
    replace_in_child(last, mapping, false);
    children.erase(children.begin() + first + 1, children.begin() + last);
    ends.erase(ends.begin() + first + 1, ends.begin() + last);
  }
  replace_in_child(first, mapping, insert);
}

void AddressSpace::Node::replace_in_leaf(const Mapping& mapping, bool insert) {
  const auto first = std::ranges::upper_bound(mappings, mapping.start, {}, &Mapping::end);
  const auto last = std::ranges::lower_bound(mappings, mapping.end, {}, &Mapping::start);
  std::array<Mapping, 3> pieces;
  size_t count = 0;
  if (first != last && first->start < mapping.start) {
    pieces[count++] = part_before(*first, mapping.start);
  }
  if (insert) pieces[count++] = mapping;
  if (first != last && std::prev(last)->end > mapping.end) {
    pieces[count++] = part_from(*std::prev(last), mapping.end);
  }
  const size_t unchanged = first - mappings.begin();
  mappings.insert(mappings.erase(first, last), pieces.begin(), pieces.begin() + count);
  ends.resize(mappings.size());
  for (size_t index = unchanged; index < ends.size(); ++index) ends[index] = mappings[index].end;
}

void AddressSpace::Node::replace_in_child(size_t index, const Mapping& mapping, bool insert) {
  std::shared_ptr<Node>& child = children[index];
  if (child.use_count() > 1) child = std::make_shared<Node>(*child);
  child->replace(mapping, insert);
  mend_child(index);
}

// The caller has just changed the child, so no other address space shares it.
void AddressSpace::Node::mend_child(size_t index) {
  Node& child = *children[index];
  if (child.ends.empty()) {
    children.erase(children.begin() + index);
    ends.erase(ends.begin() + index);
    return;
  }
  ends[index] = child.ends.back();
  if (child.ends.size() <= most_entries_in_node) return;
  Node upper{take_upper_half(child.ends), take_upper_half(child.mappings),
             take_upper_half(child.children)};
  ends.insert(ends.begin() + index, child.ends.back());
  children.insert(children.begin() + index + 1, std::make_shared<Node>(std::move(upper)));
}

const Mapping* AddressSpace::Node::last_starting_by(ProcessAddress address) const {
  if (children.empty()) {
    const auto above = std::ranges::upper_bound(mappings, address, {}, &Mapping::start);
    return above == mappings.begin() ? nullptr : &above[-1];
  }
  const size_t index = index_for(address);
  const Mapping* found = children[index]->last_starting_by(address);
  return found != nullptr || index == 0 ? found : children[index - 1]->last_starting_by(address);
}

binary::Location AddressSpace::locate(ProcessAddress address) const {
  if (const Mapping* mapping = find(address)) return mapping->locate(address);
  return {binary::ModuleTable::unknown, FileOffset(address.value)};
}

}  // namespace hotline::process
