#include "analysis/diff/comparison.h"

#include <algorithm>
#include <cmath>

#include "analysis/diff/flame_diff.h"
#include "analysis/diff/row_table.h"
#include "base/string_tools.h"

namespace hotline::analysis {
namespace {

template <typename Item, typename Projection>
void judge_each(std::vector<Item>& items, Projection change_of, const BySide<Sampled>& sampled) {
  std::vector<Change*> changes;
  changes.reserve(items.size());
  for (Item& item : items) changes.push_back(&std::invoke(change_of, item));
  judge_changes(changes, sampled[old_side], sampled[new_side]);
}

void rank_changes(std::vector<DiffRow>& rows, bool by_share) {
  std::ranges::sort(rows, {}, [by_share](const DiffRow& row) {
    const Change& change = row.change;
    return std::tuple(change.is_noise(by_share), -std::abs(change.by(by_share)),
                      -change.after.period,
                      std::tie(row.name.function, row.name.object, row.name.line));
  });
}

}  // namespace

Comparison::Comparison(BySide<ComparedRun> runs, std::vector<BySide<records::EventIndex>> events,
                       SourcePaths sources)
    : runs_(std::move(runs)),
      events_(std::move(events)),
      sources_(std::move(sources)),
      names_(snapshots()) {}

BySide<profile::SharedSnapshot> Comparison::snapshots() const {
  return {runs_[old_side].snapshot, runs_[new_side].snapshot};
}

ProfileDiff Comparison::compare(const DiffQuery& query) {
  const std::lock_guard lock(mutex_);
  const bool has_lines = query.grain == Grain::line;
  const Naming naming{.inlined = has_lines || query.children || query.flame,
                      .beside = Beside::object};
  BySide<FrameNames> frames{FrameNames(*runs_[old_side].snapshot->modules, naming),
                            FrameNames(*runs_[new_side].snapshot->modules, naming)};
  BySide<profile::SharedSnapshot> counted;
  for (const Side side : both_sides) {
    counted[side] = attributors_[side].attribute(
        runs_[side].snapshot, query.as_sampled, naming,
        has_lines ? Reach::across_calls : Reach::within_functions, query.waits);
    frames[side].prepare(*counted[side]);
  }
  if (names_.tell_apart(frames)) moved_lines_.reset();
  if (has_lines && !moved_lines_) moved_lines_.emplace(snapshots(), names_);

  ProfileDiff diff{runs_[old_side].name, runs_[new_side].name, query.grain, query.children,
                   query.by_share};
  for (const Side side : both_sides) diff.elapsed_seconds[side] = counted[side]->elapsed_seconds();
  for (const auto event : events_)
    diff.events.push_back(compare_event(event, query, counted, frames));
  return diff;
}

EventDiff Comparison::compare_event(BySide<records::EventIndex> event, const DiffQuery& query,
                                    const BySide<profile::SharedSnapshot>& counted,
                                    BySide<FrameNames>& frames) {
  const profile::Metric metric = runs_[new_side].snapshot->metric(event[new_side]);
  EventDiff diff{std::string(metric.name), metric.is_time()};
  BySide<Sampled> sampled;
  const auto weigh = [&](Side side) {
    const profile::Snapshot& snapshot = *counted[side];
    std::vector<profile::Weight> weights(snapshot.stacks.size());
    profile::Weight whole;
    FilterCache filter(*snapshot.modules, query.filter);
    for (const profile::Count& count : snapshot.counts) {
      if (count.metric != event[side] || filter.folds_away(snapshot, count)) continue;
      whole += count.weight;
      if (filter.admits_task_of(snapshot, count)) {
        weights[count.stack] += count.weight;
      }
    }
    add_weight(diff.whole, side, whole);
    sampled[side] = {whole.samples, whole.period, runs_[side].spread.of(event[side])};
    if (metric.event->has_states()) sampled[side] = Sampled::by_looks(whole);
    return WeighedStacks{side, snapshot, frames[side], std::move(weights)};
  };
  const BySide<WeighedStacks> stacks{weigh(old_side), weigh(new_side)};
  judge_changes(std::array{&diff.whole}, sampled[old_side], sampled[new_side]);

  RowTable table(query, names_, moved_lines_ ? &*moved_lines_ : nullptr);
  for (const WeighedStacks& side : stacks) table.add(side);
  for (auto& [row, heaviest, periods] : std::move(table).finish()) {
    if (query.source && !row.name.line.empty()) {
      row.source = source_of(*heaviest[heaviest[new_side] ? new_side : old_side]);
    }
    diff.rows.push_back(std::move(row));
  }
  judge_each(diff.rows, &DiffRow::change, sampled);
  diff.slight_rows = std::erase_if(diff.rows, [&](const DiffRow& row) {
    const double percent = std::max(row.change.before.percent, row.change.after.percent);
    return percent < query.least_percent ||
           (percent < query.least_noise_percent && row.change.is_noise(query.by_share));
  });
  rank_changes(diff.rows, query.by_share);

  if (query.flame) diff.flame = merge_flames(stacks, names_);
  judge_each(diff.flame.boxes, &DiffBox::total, sampled);
  judge_each(diff.flame.boxes, &DiffBox::self, sampled);
  judge_each(diff.flame.functions, &DiffFunction::total, sampled);
  judge_each(diff.flame.functions, &DiffFunction::self, sampled);
  return diff;
}

// Only from a file that is as it was compiled, which the old build's rarely is.
std::string Comparison::source_of(const NamedFrame& code) {
  auto file = files_.find({code.module, code.file});
  if (file == files_.end()) {
    const ElfAddress address = *code.module->address_of(code.frame.code_offset());
    const std::vector<binary::SourceFrame> levels = code.module->source_at(address);
    const auto level = std::ranges::find(levels, code.file, &binary::SourceFrame::file);
    const SourceStamp stamp = stamp_of_source(*code.module, *level);
    file = files_.try_emplace({code.module, code.file}, code.file, sources_, stamp).first;
  }
  return file->second.problem().empty() ? std::string(trim(file->second.line(code.line))) : "";
}

}  // namespace hotline::analysis
