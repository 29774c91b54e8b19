#include "binary/dwarf/line_index.h"

#include <algorithm>
#include <atomic>

#include "base/error.h"
#include "base/parallel.h"

namespace hotline::binary::dwarf {
namespace {

constexpr u32 rows_between_checkpoints = 32;

}  // namespace

LineIndex::LineIndex(Bytes section, const CodeRegions& code) {
  try {
    for (ByteCursor cursor(section); !cursor.at_end();) programs_.emplace_back(cursor);
  } catch (const Malformed&) {
    is_complete_ = false;
  }
  checkpoints_.resize(programs_.size());
  std::vector<std::vector<Sequence>> found(programs_.size());
  std::atomic<bool> all_ran = true;
  parallel_for(programs_.size(), [&](size_t program, size_t /*worker*/) {
    try {
      scan(program, code, found[program]);
    } catch (const Malformed&) {
      all_ran = false;
    }
  });
  is_complete_ = is_complete_ && all_ran;

  std::vector<Sequence> all;
  for (const std::vector<Sequence>& some : found) all.insert(all.end(), some.begin(), some.end());
  // Each unit that had a copy of an inline function may describe the one that was kept.
  std::ranges::stable_sort(all, {}, [](const Sequence& one) { return one.range.start; });
  for (Sequence sequence : all) {
    if (!sequences_.empty()) {
      sequence.range.start = std::max(sequence.range.start, sequences_.back().range.end);
    }
    if (sequence.range.start < sequence.range.end) sequences_.push_back(sequence);
  }
}

void LineIndex::scan(u32 program, const CodeRegions& code, std::vector<Sequence>& sequences) {
  std::vector<LineState>& checkpoints = checkpoints_[program];
  u32 first = 0;
  u32 rows = 0;
  u64 previous = 0;
  bool ascends = true;
  programs_[program].run({}, [&](const LineState& row) {
    ascends = ascends && row.address >= previous;
    previous = row.address;
    if (!row.ends_sequence) {
      if (rows++ % rows_between_checkpoints == 0) checkpoints.push_back(row);
      return true;
    }
    if (rows > 0 && ascends && code.contains(checkpoints[first].address)) {
      sequences.push_back({{checkpoints[first].address, row.address},
                           program,
                           first,
                           static_cast<u32>(checkpoints.size() - first)});
      first = checkpoints.size();
    }
    checkpoints.resize(first);
    rows = 0;
    previous = 0;
    ascends = true;
    return true;
  });
  checkpoints.shrink_to_fit();
}

std::optional<LineIndex::Row> LineIndex::row_at(u64 address) const {
  const auto sequence = std::ranges::upper_bound(sequences_, address, {},
                                                 [](const Sequence& one) { return one.range.end; });
  if (sequence == sequences_.end() || address < sequence->range.start) return std::nullopt;
  const auto checkpoints = std::span(checkpoints_[sequence->program])
                               .subspan(sequence->first_checkpoint, sequence->checkpoint_count);
  LineState found = std::ranges::upper_bound(checkpoints, address, {}, &LineState::address)[-1];
  // Of several rows at one address, the last describes the instruction.
  programs_[sequence->program].run(found, [&](const LineState& row) {
    if (row.address > address) return false;
    found = row;
    return true;
  });
  return Row{sequence->program, found.file, found.line};
}

}  // namespace hotline::binary::dwarf
