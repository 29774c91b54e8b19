#include "analysis/calls/call_rows.h"

#include <algorithm>
#include <ranges>

namespace hotline::analysis {
namespace {

using profile::StackId;

class RowSummer {
 public:
  RowSummer(CallRows& result, const profile::Snapshot& snapshot, FrameNames& names,
            const RowKeys& keys, FrameKey key)
      : result_(result),
        snapshot_(snapshot),
        names_(names),
        keys_(keys),
        key_(key),
        visits_(snapshot.stacks.size()),
        site_ranges_(names.name_count()) {}

  void sum() {
    result_.stacks.reserve(snapshot_.stacks.size());
    for (const auto& [group, index] : counts_by_group()) {
      if (result_.stacks.empty() || group != group_) start_group(group);
      const profile::Count& count = snapshot_.counts[index];
      const Visit visit = visit_of(count.stack);
      result_.stacks[visit.stack].self += count.weight;
      if (visit.self_row != none) result_.rows[visit.self_row].self += count.weight;
      result_.total += count.weight;
    }
    end_group();
    result_.first_rows.push_back(result_.rows.size());
    result_.place_count = rows_by_place_.size();
  }

 private:
  static constexpr u32 none = CallRows::none;
  // Past this depth, which only a damaged file reaches, inlined functions are left out.
  static constexpr u32 deepest_inlining = 8192;

  struct Visit {
    u32 stack = none;  // Stale if it is from an earlier group.
    u32 depth = 0;
    u32 self_row = none;
  };

  std::vector<std::pair<u32, u32>> counts_by_group() const {
    std::vector<std::pair<u32, u32>> grouped;
    grouped.reserve(snapshot_.counts.size());
    for (u32 index = 0; index < snapshot_.counts.size(); ++index) {
      const std::optional<u32> group = keys_.group ? keys_.group(snapshot_.counts[index]) : 0;
      if (group) grouped.emplace_back(*group, index);
    }
    const auto by_group = [](const std::pair<u32, u32>& one) { return one.first; };
    if (!std::ranges::is_sorted(grouped)) std::ranges::stable_sort(grouped, {}, by_group);
    return grouped;
  }

  void start_group(u32 group) {
    end_group();
    group_ = group;
    root_ = result_.stacks.size();
    visits_[profile::empty_stack] = {root_};
    result_.stacks.emplace_back();
    result_.first_rows.push_back(result_.rows.size());
  }

  Visit visit_of(StackId stack) {
    unvisited_.clear();
    for (; visits_[stack].stack == none || visits_[stack].stack < root_;
         stack = snapshot_.stacks[stack].caller) {
      unvisited_.push_back(stack);
    }
    Visit at = visits_[stack];
    for (const StackId id : std::views::reverse(unvisited_)) {
      const auto [first, count] = sites_at(id);
      CallRows::Stack added{at.stack, first};
      for (const CallRows::Site& site : std::span(result_.sites).subspan(first, count)) {
        if (site.inlined && at.depth >= deepest_inlining) break;
        const u32 row = row_at(site.place, at.depth++);
        if (!site.inlined) at.self_row = row;
        ++added.site_count;
      }
      at.stack = result_.stacks.size();
      result_.stacks.push_back(added);
      visits_[id] = at;
    }
    return at;
  }

  std::pair<u32, u32> sites_at(StackId stack) {
    const u32 number = names_.number_at(stack);
    std::pair<u32, u32>& range = site_ranges_[names_.name_number_of(number)];
    if (range.second != 0) return range;
    names_.copy_numbered(number, levels_);
    range = {result_.sites.size(), levels_.size()};
    for (const NamedFrame& level : std::views::reverse(levels_)) {
      const u32 frame = index_of(level);
      result_.sites.push_back({frame, place_of(level, frame), level.inlined});
    }
    return range;
  }

  u32 index_of(const NamedFrame& frame) {
    const NamedFrame::Function function = frame.identity();
    u32& index = frame_indexes_[profile::Fingerprint()
                                    .followed_by(static_cast<u64>(function.module), function.place)
                                    .followed_by(function.inlined_name)
                                    .followed_by(position_in_function(frame, key_), 0)];
    if (index != none) return index;
    result_.frames.push_back(frame);
    return index = result_.frames.size() - 1;
  }

  u32 place_of(const NamedFrame& level, u32 frame) {
    if (keys_.place) return keys_.place(level, levels_).value_or(none);
    if (key_ == FrameKey::function) return frame;
    return function_places_.try_emplace(level.identity(), function_places_.size()).first->second;
  }

  u32 row_at(u32 place, u32 depth) {
    if (place == none) return none;
    if (place >= rows_by_place_.size()) rows_by_place_.resize(place + 1, none);
    u32& index = rows_by_place_[place];
    if (index == none || index < result_.first_rows.back()) {
      index = result_.rows.size();
      result_.rows.push_back({.group = group_, .place = place, .depth = depth});
    }
    result_.rows[index].depth = std::min(result_.rows[index].depth, depth);
    return index;
  }

  // In a depth-first walk, a stack counts for a row unless it lies under the last that did.
  void end_group() {
    const std::span stacks = std::span(result_.stacks).subspan(root_);
    if (stacks.empty()) return;
    struct Subtree {
      profile::Weight total;
      u32 size = 1;
      u32 next_place = 1;  // In the walk, for its next callee.
    };
    std::vector<Subtree> subtrees(stacks.size());
    for (size_t index = stacks.size() - 1; index > 0; --index) {
      Subtree& caller = subtrees[stacks[index].caller - root_];
      caller.total += subtrees[index].total += stacks[index].self;
      caller.size += subtrees[index].size;
    }
    std::vector<u32> walk(stacks.size());
    for (u32 index = 1; index < stacks.size(); ++index) {
      u32& place = subtrees[stacks[index].caller - root_].next_place;
      walk[place] = index;
      subtrees[index].next_place = place + 1;
      place += subtrees[index].size;
    }
    const u32 first_row = result_.first_rows.back();
    std::vector<u32> counted_until(result_.rows.size() - first_row);
    for (u32 place = 1; place < walk.size(); ++place) {
      for (const CallRows::Site& site : result_.sites_of(stacks[walk[place]])) {
        if (site.place == none) continue;
        const u32 row = rows_by_place_[site.place];
        if (place < counted_until[row - first_row]) continue;
        result_.rows[row].children += subtrees[walk[place]].total;
        counted_until[row - first_row] = place + subtrees[walk[place]].size;
      }
    }
  }

  CallRows& result_;
  const profile::Snapshot& snapshot_;
  const FrameNames& names_;
  const RowKeys& keys_;
  FrameKey key_;

  u32 group_ = 0;
  u32 root_ = 0;
  std::vector<Visit> visits_;  // By StackId.
  std::vector<StackId> unvisited_;
  std::vector<NamedFrame> levels_;
  std::vector<std::pair<u32, u32>> site_ranges_;  // By the number of the frame's names.
  profile::FingerprintIndex frame_indexes_;
  FlatMap<NamedFrame::Function, u32> function_places_;
  std::vector<u32> rows_by_place_;  // Some are of earlier groups.
};

}  // namespace

CallRows::CallRows(const profile::Snapshot& snapshot, FrameNames& names, const RowKeys& keys,
                   FrameKey key) {
  names.prepare(snapshot);
  RowSummer(*this, snapshot, names, keys, key).sum();
}

}  // namespace hotline::analysis
