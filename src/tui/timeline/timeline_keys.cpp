#include <algorithm>

#include "base/error.h"
#include "text/timeline/picture_text.h"
#include "tui/application.h"
#include "tui/prompt.h"
#include "tui/timeline/process_list.h"
#include "tui/timeline/range_comparison.h"
#include "tui/timeline/timeline_view.h"

namespace hotline::tui {

void TimelineView::bind_selection_keys() {
  const auto show = [this] {
    feed_.choose(selected_ranges());
    application().close();
  };
  const auto clear = [this] {
    selected_.clear();
    baseline_.clear();
    is_marking_ = false;
    feed_.choose({});
  };
  bind({key::space}, "Begin a selection at the cursor, or end it", [this] { mark(); }, "select");
  bind({key::enter}, "Show only the selection, in every view", show, "show");
  bind({'x'}, "Clear the selection, and show the whole run again", clear);
  bind({'1', '2', '3', '4', '5', '6', '7', '8', '9'}, "Select the ranges of that finding",
       [this] { select_episodes(application().last_key() - '1'); });
  bind({'n'}, "Select the next range of the finding", [this] { next_episode(1); }, "next burst");
  bind({'N'}, "Select the previous one", [this] { next_episode(-1); });
  bind(
      {'d'}, "Keep the selection as the baseline, or compare it with that",
      [this] { compare_with_baseline(); }, "diff");
  bind({'D'}, "Compare the selection with the rest of the run", [this] { compare_with_rest(); });
  bind({key::click}, "Move the cursor there, or select a finding", [this] { point(false); });
  bind({key::drag}, "Select", [this] { point(true); });
}

void TimelineView::bind_cursor_keys() {
  const auto moving = [this](auto move) {
    return [this, move] {
      move();
      if (is_marking_) follow_cursor(cursor_.range());
    };
  };
  const auto zoom_to_selection = [this] {
    const RunFeed::Ranges ranges = selected_ranges();
    cursor_.zoom_to({ranges.front().first, ranges.back().last});
  };
  bind({key::left}, "Earlier", moving([this] { cursor_.move_by(-1); }));
  bind({key::right}, "Later", moving([this] { cursor_.move_by(1); }));
  bind({'<', ','}, "Earlier by ten columns", moving([this] { cursor_.move_by(-10); }));
  bind({'>', '.'}, "Later by ten columns", moving([this] { cursor_.move_by(10); }));
  bind({key::page_up}, "Scroll back by half the window", moving([this] { cursor_.pan(-0.5); }));
  bind({key::page_down}, "Scroll on", moving([this] { cursor_.pan(0.5); }));
  bind({key::home}, "The start of the run", moving([this] { cursor_.move_to(0); }));
  bind({key::end}, "Its end", moving([this] { cursor_.move_to(~u64{0}); }));
  bind({key::up}, "Previous lane", [this] { lanes_.move(-1); });
  bind({key::down}, "Next lane", [this] { lanes_.move(1); });
  bind({'+', '='}, "Zoom in, down to 10 ms", [this] { cursor_.zoom_by(2); }, "zoom");
  bind({'-'}, "Zoom out", [this] { cursor_.zoom_by(0.5); });
  bind({'z'}, "Zoom to the selection", zoom_to_selection);
  bind({'0'}, "Zoom out to the whole run", [this] { cursor_.zoom_to(findings_->activity->span); });
}

void TimelineView::bind_picture_keys() {
  const auto ask = [this] {
    application().open<Prompt>("Light up functions whose names contain",
                               [this](const std::string& text) {
                                 light_up_by_name(text);
                                 ask_for_picture();
                               });
  };
  const auto change_lanes = [this] {
    lane_kind_ = picture_ && picture_->is_by_thread ? analysis::LaneKind::process
                                                    : analysis::LaneKind::thread;
  };
  bind({'/'}, "Light up the times when some functions ran", ask, "light");
  bind({'l'}, "Light up the function under the cursor, or none",
       [this] { light_up_under_cursor(); });
  bind({'p'}, "A lane for each process, or for each thread", change_lanes);
  bind({'P'}, "The tree of processes", [this] { open_processes(); }, "processes");
  bind({'m'}, "Hide or show the heat map", [this] { shows_heat_map_ = !shows_heat_map_; });
  if (application().latest<profile::Snapshot>()->run->live) {
    bind({'f'}, "Pause, or go on", [this] { feed_.toggle_pause(); }, "pause");
  }
}

void TimelineView::point(bool extends) {
  if (!picture_) return;
  const Point pointer = application().pointer();
  const analysis::HeatMap& map = picture_->heat_map;
  std::optional<profile::TimeRange> reached;
  if (const auto at = findings_area_.locate(pointer); at && !extends) return select_episodes(at->y);
  if (const auto row = lanes_.row_at(pointer); row && !extends) lanes_.select(*row);
  if (const auto at = lanes_area_.locate(pointer)) {
    const analysis::TimeScale& scale = picture_->query.scale;
    reached = scale.range_of(std::min<size_t>(at->x, scale.columns - 1));
  } else if (const auto cell = heat_area_.locate(pointer); cell && map.columns > 0) {
    const size_t column = cell->x / text::heat_cell_width(map, picture_->query.scale.columns);
    reached = map.range_of(std::min(column, map.columns - 1), cell->y);
  }
  if (!reached) return;
  cursor_.move_to(reached->first + reached->length() / 2);
  is_marking_ = false;
  if (!extends) anchor_ = reached;
  follow_cursor(*reached);
}

void TimelineView::mark() {
  is_marking_ = !is_marking_;
  if (!is_marking_) return;
  anchor_ = cursor_.range();
  follow_cursor(*anchor_);
}

void TimelineView::follow_cursor(profile::TimeRange reached) {
  if (!anchor_) return;
  selected_ = {{std::min(anchor_->first, reached.first), std::max(anchor_->last, reached.last)}};
}

void TimelineView::select_episodes(size_t index) {
  if (index >= findings_->episodes.size()) throw Error("there is no such finding");
  const analysis::Episodes& episodes = findings_->episodes[index];
  episodes_index_ = index;
  range_index_.reset();
  is_marking_ = false;
  selected_ = episodes.ranges;
  cursor_.move_to(selected_.front().first);
  if (episodes.kind == analysis::Episodes::Kind::burst)
    light_up(findings_->activity->functions[episodes.function]);
}

void TimelineView::next_episode(int step) {
  const std::optional<size_t> last = range_index_;
  select_episodes(episodes_index_);
  const size_t count = selected_.size();
  range_index_ = last ? (*last + count + step) % count : step > 0 ? 0 : count - 1;
  selected_ = {selected_[*range_index_]};
  cursor_.move_to(selected_.front().first);
}

// Without a selection, the cursor's column stands for one.
RunFeed::Ranges TimelineView::selected_ranges() const {
  RunFeed::Ranges ranges;
  for (const profile::TimeRange& range :
       selected_.empty() ? RunFeed::Ranges{cursor_.range()} : selected_) {
    const profile::TimeRange whole = findings_->activity->run->snapped(range);
    if (ranges.empty() || !ranges.back().overlaps(whole)) ranges.push_back(whole);
    ranges.back().last = whole.last;
  }
  return ranges;
}

void TimelineView::compare_with_baseline() {
  if (selected_.empty())
    throw Error("no range is selected", "select one with Space and the arrows, or the mouse");
  is_marking_ = false;
  if (baseline_.empty()) {
    baseline_ = selected_ranges();
    selected_.clear();
    return;
  }
  compare_ranges(application(), comparing_,
                 {feed_,
                  findings_->activity->run,
                  {std::exchange(baseline_, {}), selected_ranges()},
                  query_,
                  annotation_});
}

void TimelineView::compare_with_rest() {
  const RunFeed::Ranges ranges = selected_ranges();
  RunFeed::Ranges rest;
  profile::TimeRange left = findings_->activity->run->snapped(findings_->activity->span);
  for (const profile::TimeRange& range : ranges) {
    if (range.first > left.first) rest.push_back({left.first, range.first - 1});
    left.first = range.last + 1;
  }
  if (!left.empty()) rest.push_back(left);
  if (rest.empty()) throw Error("the whole run is selected", "select a part of it");
  is_marking_ = false;
  compare_ranges(application(), comparing_,
                 {feed_, findings_->activity->run, {rest, ranges}, query_, annotation_});
}

void TimelineView::light_up(const analysis::NamedFrame& function) {
  light_ = {function.readable_label(),
            [wanted = function.identity()](const analysis::NamedFrame& code) {
              return code.identity() == wanted;
            }};
}

void TimelineView::light_up_by_name(const std::string& text) {
  if (text.empty()) return light_.reset();
  const auto is_wanted = [filter = analysis::Filter{.search = text}](
                             const analysis::NamedFrame& code) { return filter.admits(code); };
  if (std::ranges::none_of(findings_->activity->functions, is_wanted)) {
    throw Error("no function's name contains '" + text + "'");
  }
  light_ = {text, is_wanted};
}

void TimelineView::light_up_under_cursor() {
  const analysis::LaneCell* cell = cell_under_cursor();
  const bool is_on_lit_lane = light_ && lanes_.index() == 0;
  if (cell == nullptr || cell->function == analysis::Activity::none || is_on_lit_lane)
    return light_.reset();
  light_up(picture_->activity->functions[cell->function]);
}

void TimelineView::open_processes() {
  application().open<ProcessList>(findings_->activity, [this](profile::TimeRange life) {
    selected_ = {life};
    is_marking_ = false;
    cursor_.move_to(life.first);
    ask_for_picture();
  });
}

}  // namespace hotline::tui
