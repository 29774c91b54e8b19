// Counts are many, and the addresses that were sampled are few. So each distinct address is named
// and judged once, and a count then costs a few look-ups of small integers.

#include "analysis/hot_spots/row_collector.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

namespace hotline::analysis {
namespace {

Fields keys_in(Fields keys, Key::Scope scope) {
  std::erase_if(keys, [scope](Field key) { return key_of(key).scope != scope; });
  return keys;
}

// A row is a task and a place. These two number them, merging whatever the keys do not tell apart.

class TaskTable {
 public:
  // Appends to `tasks`, whose text belongs to the snapshot. So it must be the one that the rows
  // keep.
  TaskTable(const profile::Snapshot& snapshot, Fields keys, std::deque<Task>& tasks)
      : snapshot_(snapshot),
        keys_(std::move(keys)),
        tasks_(tasks),
        by_labels_(labels_needed(keys_).any()),
        by_thread_(snapshot.threads.size(), unknown) {
    for (const process::ThreadLabel& thread : snapshot.threads) {
      const process::ThreadLabel*& last = last_names_[{thread.recording, thread.tid}];
      if (!last || last->serial < thread.serial) last = &thread;
    }
  }

  u32 index_of(const profile::Count& count) {
    u32& index =
        by_labels_
            ? by_thread_and_labels_.try_emplace({count.thread, count.labels}, unknown).first->second
            : by_thread_[count.thread];
    if (index == unknown) {
      const Task task = task_of(count);
      index = groups_.add(keys_, {.task = &task}).first;
      if (index == tasks_.size()) tasks_.push_back(task);
    }
    return index;
  }

 private:
  static constexpr u32 unknown = ~u32{0};

  Task task_of(const profile::Count& count) const {
    Task task = Task::of(snapshot_.threads[count.thread], snapshot_.labels_of(count));
    task.thread_name = last_names_.at({task.recording, task.tid})->comm;
    const auto leader = last_names_.find({task.recording, task.pid});
    task.process_name = leader == last_names_.end() ? task.thread_name : leader->second->comm;
    return task;
  }

  const profile::Snapshot& snapshot_;
  Fields keys_;
  std::deque<Task>& tasks_;
  FlatMap<std::pair<u32, i32>, const process::ThreadLabel*> last_names_;  // By recording and tid.
  bool by_labels_;
  std::vector<u32> by_thread_;
  FlatMap<std::pair<u32, u32>, u32> by_thread_and_labels_;
  Grouping groups_;
};

class PlaceTable {
 public:
  PlaceTable(const Fields& all_keys, std::deque<Place>& places)
      : keys_(keys_in(all_keys, Key::Scope::code)), places_(places) {}

  // `period` is what was sampled at this very frame. The heaviest comes to stand for its place.
  u32 index_of(const NamedFrame& code, double period) {
    const auto [index, is_new] = groups_.add(keys_, {.code = &code});
    if (is_new) {
      places_.push_back({code, index});
      heaviest_.push_back(period);
    }
    offer(index, period, [&] { return code; });
    return index;
  }

  // The same for code that is known to be in that place.
  void offer(u32 index, double period, const auto& make_code) {
    if (period <= heaviest_[index]) return;
    places_[index].code = make_code();
    heaviest_[index] = period;
  }

 private:
  Fields keys_;
  std::deque<Place>& places_;
  std::vector<double> heaviest_;
  Grouping groups_;
};

class RowCollector {
 public:
  RowCollector(HotSpots& spots, const profile::Snapshot& snapshot, FrameNames& names)
      : spots_(spots),
        snapshot_(snapshot),
        query_(spots.query),
        naming_(query_.naming()),
        names_(names),
        filter_(*snapshot_.modules, query_.filter),
        tasks_(*spots.snapshot, keys_in(query_.keys, Key::Scope::task), spots.tasks),
        places_(query_.keys, spots.places) {}

  void collect() {
    find_leaves();
    judge_leaves();
    spots_.whole = spots_.admitted = spots_.idle = std::vector<profile::Weight>(events());
    for (const profile::Count& count : snapshot_.counts) add(count);
    if (query_.relative) spots_.whole = spots_.admitted;
    if (query_.calls) add_callers();
  }

 private:
  // A frame that was sampled.
  struct Leaf {
    profile::StackId stack;  // One that ends in it.
    u32 verdict = 0;
    double period = 0;
  };
  // On the leaves that have the same names.
  struct Verdict {
    bool hidden = false;
    bool idle = false;
    std::optional<u32> place;  // Unless the filter leaves them out.
  };

  static constexpr u32 unknown = ~u32{0};

  // Only then are all frames named ahead, the callers too.
  bool has_prepared_names() const { return naming_.reads_any_lines() || query_.calls; }
  size_t events() const { return query_.metrics.size(); }

  std::optional<size_t> event_position(const profile::Count& count) const {
    const auto found = std::ranges::find(query_.metrics, count.metric);
    if (found == query_.metrics.end()) return std::nullopt;
    return found - query_.metrics.begin();
  }

  const Verdict& verdict_on(const profile::Count& count) const {
    return verdicts_[leaves_[leaf_by_stack_[count.stack]].verdict];
  }

  void find_leaves() {
    FlatMap<profile::Frame, u32> indexes;
    std::vector<u32> indexes_by_number(names_.size(), unknown);
    leaf_by_stack_.resize(snapshot_.stacks.size(), unknown);
    for (const profile::Count& count : snapshot_.counts) {
      if (!event_position(count)) continue;
      u32& leaf = leaf_by_stack_[count.stack];
      if (leaf == unknown) {
        u32& index = has_prepared_names()
                         ? indexes_by_number[names_.number_at(count.stack)]
                         : indexes.try_emplace(snapshot_.leaf_of(count), unknown).first->second;
        if (index == unknown) {
          index = leaves_.size();
          leaves_.push_back({.stack = count.stack});
        }
        leaf = index;
      }
      leaves_[leaf].period += count.weight.period;
    }
  }

  void judge_leaves() {
    std::vector<NamedFrame> named;
    if (!has_prepared_names()) {
      std::vector<profile::Frame> frames;
      for (const Leaf& leaf : leaves_) frames.push_back(snapshot_.stacks[leaf.stack].frame);
      named = names_.name_leaves(frames);
      for (size_t index = 0; index < named.size(); ++index) {
        leaves_[index].verdict = judge(named[index], leaves_[index].period);
      }
      return;
    }
    std::vector<u32> verdicts_by_names(names_.name_count(), unknown);
    for (Leaf& leaf : leaves_) {
      const u32 number = names_.number_at(leaf.stack);
      const auto code = [&] {
        names_.copy_numbered(number, named);
        return sampled_code_in(named);
      };
      u32& verdict = verdicts_by_names[names_.name_number_of(number)];
      if (verdict == unknown) {
        verdict = judge(code(), leaf.period);
      } else if (const auto place = verdicts_[verdict].place) {
        places_.offer(*place, leaf.period, code);
      }
      leaf.verdict = verdict;
    }
  }

  u32 judge(const NamedFrame& code, double period) {
    const Admission admission = query_.filter.judge({.code = &code});
    verdicts_.push_back({admission == Admission::hidden, query_.filter.hide_idle && is_idle(code)});
    if (admission == Admission::wanted) verdicts_.back().place = places_.index_of(code, period);
    return verdicts_.size() - 1;
  }

  void add(const profile::Count& count) {
    const std::optional<size_t> event = event_position(count);
    if (!event) return;
    const Verdict& leaf = verdict_on(count);
    if (leaf.idle) spots_.idle[*event] += count.weight;
    if (leaf.hidden || filter_.folds_away(snapshot_, count)) return;
    spots_.whole[*event] += count.weight;
    if (!leaf.place || !filter_.admits_task_of(snapshot_, count)) return;
    spots_.admitted[*event] += count.weight;
    row_for(tasks_.index_of(count), *leaf.place).costs[*event].self += count.weight;
  }

  void add_callers() {
    const RowKeys keys{.group = [this](const profile::Count& count) { return group_of(count); },
                       .place = std::bind_front(&RowCollector::place_of, this)};
    const CallGraph& graph = spots_.graph.emplace(snapshot_, names_, keys, query_.calls->key);
    for (size_t index = 0; index < graph.rows().size(); ++index) {
      const CallGraph::Row& counted = graph.rows()[index];
      if (!query_.has_children() && counted.self.samples == 0) continue;
      HotSpot& row = row_for(counted.group / events(), counted.place);
      const size_t event = counted.group % events();
      if (query_.has_children()) row.costs[event].children = counted.children;
      if (event != 0) continue;
      row.graph_row = index;
      if (query_.has_children()) row.call_depth = counted.depth;
    }
  }

  std::optional<u32> group_of(const profile::Count& count) {
    const std::optional<size_t> event = event_position(count);
    if (!event || verdict_on(count).hidden || !filter_.admits_task_of(snapshot_, count))
      return std::nullopt;
    return tasks_.index_of(count) * events() + *event;
  }

  std::optional<u32> place_of(const NamedFrame& function, std::span<const NamedFrame> all) {
    if (function.inlined && naming_.as_written) return std::nullopt;
    const bool is_sampled = &function == &*std::ranges::find(all, false, &NamedFrame::inlined);
    const NamedFrame code = is_sampled ? sampled_code_in(all) : function;
    if (!query_.filter.admits(code)) return std::nullopt;
    return places_.index_of(code, 0);
  }

  HotSpot& row_for(u32 task, u32 place) {
    const auto [known, is_new] = rows_.try_emplace(u64{task} << 32 | place, spots_.rows.size());
    if (is_new) {
      spots_.rows.push_back({.task = &spots_.tasks[task],
                             .place = &spots_.places[place],
                             .keys = query_.keys.size(),
                             .costs = Costs(events())});
    }
    return spots_.rows[known->second];
  }

  HotSpots& spots_;
  const profile::Snapshot& snapshot_;
  const HotSpotQuery& query_;
  Naming naming_;
  FrameNames& names_;
  FilterCache filter_;
  TaskTable tasks_;
  PlaceTable places_;
  std::vector<Leaf> leaves_;
  std::vector<Verdict> verdicts_;
  std::vector<u32> leaf_by_stack_;
  FlatMap<u64, u32> rows_;
};

}  // namespace

void collect_rows(HotSpots& spots, const profile::Snapshot& counted, FrameNames& names) {
  RowCollector(spots, counted, names).collect();
}

}  // namespace hotline::analysis
