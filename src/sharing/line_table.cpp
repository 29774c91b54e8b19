#include "sharing/line_table.h"

#include <algorithm>

namespace hotline::sharing {
namespace {

constexpr double faded_away = 0.05;

}  // namespace

void LineTable::follow(Line line) {
  indexes_.emplace(line.id, entries_.size());
  entries_.push_back({std::move(line)});
}

void LineTable::add(const Access& access) {
  // A newly followed line still goes through the backlog, which keeps its accesses in order.
  const auto found = indexes_.find(access.line);
  if (found != indexes_.end() && found->second < settled_entries_) {
    sum(found->second, access);
  } else {
    backlog_.push_back(access);
  }
  if (backlog_.size() >= limits_.backlog) {
    flush();
    const size_t excess = backlog_.size() - std::min(backlog_.size(), limits_.backlog / 2);
    backlog_.erase(backlog_.begin(), backlog_.begin() + excess);
    forgotten_ += excess;
  }
  if (row_count_ >= limits_.rows) forget_lightest_rows();
}

profile::Fingerprint LineTable::key_of_row(const Touch& touch, u32 entry) {
  const u64 manner = u64{touch.bytes.offset} << 16 | u64{touch.bytes.size} << 8 |
                     u64{touch.reads} << 2 | u64{touch.writes} << 1 | u64{touch.watched};
  return profile::Fingerprint()
      .followed_by(touch.code)
      .followed_by(u64{touch.callers} << 32 | touch.thread, touch.physical_address)
      .followed_by(touch.traits.bits(), static_cast<u32>(touch.cpu) | manner << 32)
      .followed_by(entry, 0);
}

void LineTable::sum(u32 index, const Access& access) {
  Line& line = entries_[index].line;
  u32& place = row_indexes_[key_of_row(access.touch, index)];
  if (place == profile::FingerprintIndex::none) {
    place = line.rows.size();
    line.rows.push_back({access.touch, access.code_address, access.witness});
    ++row_count_;
  }
  Row& row = line.rows[place];
  row.count += 1;
  row.weight += access.weight;

  const Meeting meeting = entries_[index].detector.observe(access);
  row.had_company = row.had_company || meeting.company;
  if (meeting.sampled) line.sampled_meetings += 1;
  if (meeting.starts_burst) line.bursts += 1;
  if (meeting.watched) line.watched_meetings += 1;
  if (meeting.sampled || meeting.watched) {
    row.meetings += 1;
    if (meeting.overlapped) row.overlaps += 1;
  }

  const u64 physical = access.touch.physical_address;
  if (physical != 0 && std::exchange(line.physical_address, physical) != physical) {
    ++line.physical_changes;
  }
}

void LineTable::flush() {
  if (settled_entries_ == entries_.size()) return;
  size_t waiting = 0;
  for (const Access& access : backlog_) {
    if (const auto found = indexes_.find(access.line); found != indexes_.end()) {
      sum(found->second, access);
    } else {
      backlog_[waiting++] = access;
    }
  }
  backlog_.resize(waiting);
  settled_entries_ = entries_.size();
}

void LineTable::decay(double factor) {
  flush();
  backlog_.clear();
  for (Entry& entry : entries_) {
    Line& line = entry.line;
    line.sampled_meetings *= factor;
    line.watched_meetings *= factor;
    line.bursts *= factor;
    for (Row& row : line.rows) {
      for (double* figure : {&row.count, &row.weight, &row.meetings, &row.overlaps}) {
        *figure *= factor;
      }
    }
    std::erase_if(line.rows, [](const Row& row) { return row.count < faded_away; });
  }
  reindex();
}

void LineTable::forget_lightest_rows() {
  flush();
  struct Rank {
    bool contended;
    double count;
    Row* row;
  };
  std::vector<Rank> ranks;
  for (Entry& entry : entries_) {
    for (Row& row : entry.line.rows) {
      ranks.push_back({row.meetings > 0 || row.touch.traits.has_any(any_snoop), row.count, &row});
    }
  }
  std::ranges::stable_sort(ranks, {},
                           [](const Rank& rank) { return std::pair(rank.contended, rank.count); });
  for (const Rank& rank : std::span(ranks).first(ranks.size() / 2)) {
    forgotten_ += static_cast<u64>(std::exchange(rank.row->count, 0));
  }
  for (Entry& entry : entries_) {
    std::erase_if(entry.line.rows, [](const Row& row) { return row.count == 0; });
    entry.line.rows.shrink_to_fit();
  }
  reindex();
}

void LineTable::reindex() {
  std::erase_if(entries_, [](const Entry& entry) { return entry.line.rows.empty(); });
  settled_entries_ = entries_.size();
  indexes_.clear();
  row_indexes_ = {};
  row_count_ = 0;
  for (u32 index = 0; index < entries_.size(); ++index) {
    const Line& line = entries_[index].line;
    indexes_.emplace(line.id, index);
    for (u32 row = 0; row < line.rows.size(); ++row) {
      row_indexes_[key_of_row(line.rows[row].touch, index)] = row;
    }
    row_count_ += line.rows.size();
  }
}

std::vector<Line> LineTable::lines(const std::function<bool(const Line&)>& wanted) const {
  std::vector<Line> found;
  for (const Entry& entry : entries_) {
    if (!entry.line.rows.empty() && wanted(entry.line)) found.push_back(entry.line);
  }
  return found;
}

void LineTable::for_each_touch(const std::function<void(Touch&)>& visit) {
  flush();
  for (Access& access : backlog_) visit(access.touch);
  for (Entry& entry : entries_) {
    for (Row& row : entry.line.rows) visit(row.touch);
  }
  reindex();
}

}  // namespace hotline::sharing
