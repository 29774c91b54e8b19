#include "analysis/c2c/fields.h"

#include <algorithm>
#include <tuple>

#include <fmt/format.h>

namespace hotline::analysis::c2c {
namespace {

using sharing::ByteRange;

// The rows that one chain of code made on one range of bytes.
struct Group {
  ByteRange bytes;
  Chain chain;
  std::vector<WeighedRow> rows;
  double percent = 0;
  std::optional<DataName> name;
};

std::vector<Group> group_rows(std::span<const WeighedRow> rows, const sharing::Snapshot& snapshot,
                              Sites& sites) {
  std::vector<Group> groups;
  FlatMap<std::tuple<u8, u8, Chain>, size_t> indexes;
  for (const WeighedRow& row : rows) {
    const ByteRange bytes = row.row->touch.bytes;
    Chain chain = sites.chain_of(snapshot, row.row->touch);
    const auto [entry, added] =
        indexes.try_emplace({bytes.offset, bytes.size, chain}, groups.size());
    if (added) groups.push_back({bytes, std::move(chain)});
    groups[entry->second].rows.push_back(row);
    groups[entry->second].percent += row.percent;
  }
  std::ranges::stable_sort(groups, std::greater{}, &Group::percent);
  return groups;
}

DataName name_of_global(const GlobalByte& byte, u32 offset) {
  if (byte.placement) return *name_near(*byte.placement, 0, offset);
  // With no type, all that is known to be one piece is what the access itself covered.
  const std::string label =
      byte.offset == 0 ? byte.name : fmt::format("{}+{}", byte.name, byte.offset);
  return {.field = label, .path = label, .object = byte.name, .start = offset, .global = true};
}

void name_groups(std::vector<Group>& groups, const sharing::Line& sampled,
                 const sharing::Snapshot& snapshot, Sites& sites, DataNamer& namer) {
  std::vector<std::pair<Placement, i64>> objects;  // Each with the offset of its placed byte.
  for (Group& group : groups) {
    const u32 offset = group.bytes.offset;
    if (const std::optional<GlobalByte> byte =
            namer.global_at(sampled.anchor, offset, group.chain)) {
      group.name = name_of_global(*byte, offset);
      continue;
    }
    const sharing::Row& row = *std::ranges::max(group.rows, {}, &WeighedRow::percent).row;
    const std::optional<Placement> placement =
        namer.pointed_to(sites.longer_chain_of(snapshot, row.touch), row.witness.get());
    if (!placement) continue;
    // The access may have begun in the line before.
    const i64 before = offset == 0 && group.bytes.size != 0
                           ? namer.size_of_access(row.touch.code) - group.bytes.size
                           : 0;
    group.name = name_near(*placement, before, offset);
    if (placement->is_exact) objects.emplace_back(*placement, offset - before);
  }
  // One thread's pointer may have a type where another's has none.
  for (Group& group : groups) {
    for (const auto& [object, placed] : objects) {
      if (group.name && (group.name->global || !group.name->owner.empty())) break;
      const i64 distance = group.bytes.offset - placed;
      // How far a flexible array reaches is not known.
      if (static_cast<u64>(object.offset + distance) >= object.type->size()) continue;
      std::optional<DataName> name = name_near(object, distance, group.bytes.offset);
      if (name && (!group.name || !name->owner.empty())) group.name = std::move(name);
    }
  }
}

// The bytes of the line that a group's field takes, and at least those that it touched.
ByteRange extent_of(const Group& group, u32 line_size) {
  i64 start = group.bytes.offset;
  i64 end = group.bytes.end();
  if (group.name && !(group.name->path.empty() && group.name->owner.empty())) {
    start = std::clamp<i64>(group.name->start, 0, start);
    end = std::clamp<i64>(group.name->start + static_cast<i64>(group.name->size), end, line_size);
  }
  return {static_cast<u8>(start), static_cast<u8>(end - start)};
}

int merit_of(const DataName& name) {
  if (name.field.empty()) return 0;
  if (name.owner.empty() && name.path.empty()) return name.field == name.object ? 1 : 2;
  return (name.owner.empty() ? 0 : 4) + (name.path.empty() ? 0 : 3);
}

// Groups whose extents overlap make one field, under the best of their names.
std::vector<Field> make_fields(const std::vector<Group>& groups, u32 line_size) {
  std::vector<Field> pieces;
  pieces.reserve(groups.size());
  for (const Group& group : groups) {
    pieces.push_back({extent_of(group, line_size), group.name.value_or(DataName{})});
  }
  std::ranges::stable_sort(pieces, {}, [](const Field& field) { return field.bytes.offset; });
  std::vector<Field> fields;
  for (Field& piece : pieces) {
    const bool overlaps = !fields.empty() && piece.bytes.offset < fields.back().bytes.end();
    if (!overlaps) {
      fields.push_back(std::move(piece));
      continue;
    }
    Field& last = fields.back();
    const bool is_next_member =
        merit_of(piece.name) > 2 && piece.name.size != 0 && last.name.size != 0 &&
        piece.name.start >= last.name.start + static_cast<i64>(last.name.size);
    if (is_next_member && piece.bytes.offset > last.bytes.offset) {
      // A wide access to the last field ran on into this one.
      last.bytes.size = piece.bytes.offset - last.bytes.offset;
      fields.push_back(std::move(piece));
      continue;
    }
    last.bytes.size = std::max(last.bytes.end(), piece.bytes.end()) - last.bytes.offset;
    if (merit_of(piece.name) > merit_of(last.name)) last.name = std::move(piece.name);
  }
  return fields;
}

void count_row(const WeighedRow& weighed, const sharing::Snapshot& snapshot, Access& access,
               Field& field) {
  const sharing::Row& row = *weighed.row;
  const sharing::Touch& touch = row.touch;
  const i32 tid = snapshot.thread_of(touch).tid;
  access.tids.insert(tid);
  access.percent += weighed.percent;
  field.percent += weighed.percent;
  if (touch.reads) field.readers.insert(tid);
  if (touch.writes) field.writers.insert(tid);
  if (touch.watched) {
    access.watched_writes += row.count;
    return;
  }
  if (touch.reads) access.reads += row.count;
  // Hardware samples the two halves of an atomic update apart.
  if (touch.writes && !touch.traits.has(sharing::Trait::load)) access.writes += row.count;
}

std::vector<ThreadUse> threads_of(std::span<const WeighedRow> rows,
                                  const sharing::Snapshot& snapshot) {
  std::map<i32, ThreadUse> by_tid;
  for (const WeighedRow& weighed : rows) {
    const sharing::Touch& touch = weighed.row->touch;
    const process::ThreadLabel& label = snapshot.thread_of(touch);
    ThreadUse& use = by_tid[label.tid];
    if (label.serial >= use.thread.serial) use.thread = label;
    (touch.writes ? use.written : use.read) |= touch.bytes.mask();
  }
  std::vector<ThreadUse> threads;
  threads.reserve(by_tid.size());
  for (auto& [tid, use] : by_tid) threads.push_back(std::move(use));
  return threads;
}

std::string object_of(const std::vector<Field>& fields) {
  const auto top = std::ranges::max_element(fields, {}, [](const Field& field) {
    return std::pair(merit_of(field.name), field.percent);
  });
  return top == fields.end() ? std::string() : top->name.object;
}

}  // namespace

void add_fields(Line& line, const sharing::Line& sampled, std::span<const WeighedRow> rows,
                const sharing::Snapshot& snapshot, const Query& query, Sites& sites,
                DataNamer& namer) {
  std::vector<Group> groups = group_rows(rows, snapshot, sites);
  name_groups(groups, sampled, snapshot, sites, namer);
  line.fields = make_fields(groups, snapshot.line_size);

  // Instructions of one source line make one access, which the heaviest of them stands for.
  std::map<std::tuple<ByteRange, std::string, std::string, u32>, size_t> indexes;
  std::vector<std::vector<const sharing::Row*>> rows_by_access;
  for (const Group& group : groups) {
    Site site = sites.site_of(group.chain, query.source_lines);
    const auto [entry, added] =
        indexes.try_emplace({group.bytes, site.symbol, site.file, site.line}, line.accesses.size());
    if (added) {
      const auto after =
          std::ranges::upper_bound(line.fields, group.bytes.offset, {},
                                   [](const Field& field) { return field.bytes.offset; });
      line.accesses.push_back(
          {group.bytes, static_cast<size_t>(after - line.fields.begin() - 1), std::move(site)});
      rows_by_access.emplace_back();
    }
    Access& access = line.accesses[entry->second];
    for (const WeighedRow& row : group.rows) {
      count_row(row, snapshot, access, line.fields[access.field]);
      rows_by_access[entry->second].push_back(row.row);
    }
  }
  for (size_t index = 0; query.callers && index < line.accesses.size(); ++index) {
    line.accesses[index].callers =
        sites.callers_of(snapshot, rows_by_access[index], *query.callers);
  }
  std::ranges::stable_sort(line.accesses, {}, [](const Access& access) {
    return std::pair(access.field, -access.percent);
  });
  line.threads = threads_of(rows, snapshot);
  line.object = object_of(line.fields);
}

}  // namespace hotline::analysis::c2c
