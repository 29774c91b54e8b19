#include "tui/timeline/timeline_view.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.h"
#include "text/durations.h"
#include "text/timeline/episode_text.h"
#include "text/timeline/picture_text.h"
#include "tui/application.h"

namespace hotline::tui {
namespace {

constexpr Colour selected_time{24};
constexpr Colour baseline_time{94};

int lane_label_width(int width) { return std::clamp(width / 5, 10, 30); }

bool any_overlaps(const RunFeed::Ranges& ranges, profile::TimeRange other) {
  return std::ranges::any_of(ranges,
                             [&](profile::TimeRange range) { return range.overlaps(other); });
}

}  // namespace

TimelineView::TimelineView(Application& application, RunFeed& feed, const Selection& opened_on,
                           std::shared_ptr<AnnotationSession> annotation)
    : View(application, "timeline"),
      feed_(feed),
      annotation_(std::move(annotation)),
      query_(opened_on.spots->query),
      selected_(feed.chosen()),
      finding_(application),
      drawing_(application),
      comparing_(application) {
  if (opened_on.code) light_up(*opened_on.code);
  bind_selection_keys();
  bind_cursor_keys();
  bind_picture_keys();
}

void TimelineView::update() {
  feed_.take_back();
  const auto run = application().latest<profile::TimedRun>();
  if (std::exchange(asked_, run) == run) return;
  const analysis::Filter threads = query_.filter.of_threads();
  const auto find = [finder = finder_, run, metric = query_.metrics.front(), threads] {
    const analysis::SharedActivity activity = finder->find(run, metric, threads);
    return Findings{activity, analysis::find_episodes(*activity)};
  };
  finding_.run(find, [this](Findings findings) {
    const bool is_first = !std::exchange(findings_, std::move(findings));
    cursor_.fit(findings_->activity->span, columns_);
    if (is_first && !selected_.empty()) cursor_.move_to(selected_.front().first);
    ask_for_picture();
  });
}

// The keys of this view are about the run, so none does anything before that is known.
bool TimelineView::handle(Key key) {
  if (!findings_ || !View::handle(key)) return false;
  ask_for_picture();
  return true;
}

void TimelineView::ask_for_picture() {
  if (!findings_ || columns_ == 0) return;
  analysis::PictureQuery query{.scale = cursor_.scale(),
                               .lanes = lane_kind_,
                               .heat_columns = columns_,
                               .heat_rows = heat_rows_,
                               .lit_label = light_ ? light_->label : ""};
  const auto draw = [activity = findings_->activity, query, light = light_]() mutable {
    if (light)
      query.lit = std::make_shared<std::vector<bool>>(activity->calls_within(light->is_wanted));
    return analysis::draw_picture(activity, query);
  };
  drawing_.run(draw, [this](analysis::Picture picture) {
    picture_ = std::move(picture);
    lanes_.resize(picture_->lanes.size());
  });
}

std::string TimelineView::state() const {
  std::vector<std::string> parts;
  if (is_marking_) parts.emplace_back("selecting");
  if (!baseline_.empty()) parts.emplace_back("select a second range, then d");
  if (comparing_.busy()) parts.emplace_back("comparing…");
  if (cursor_.is_zoomed()) parts.emplace_back("zoomed");
  if (asked_->snapshot->run->live) parts.emplace_back(feed_.is_paused() ? "paused" : "live");
  return fmt::to_string(fmt::join(parts, ", "));
}

void TimelineView::draw(const Canvas& canvas) {
  const auto columns =
      static_cast<size_t>(std::max(canvas.width() - lane_label_width(canvas.width()) - 1, 1));
  const size_t heat_rows = !shows_heat_map_ || canvas.height() < 18 ? 0
                           : canvas.height() < 30                   ? 5
                           : canvas.height() < 50                   ? 10
                                                                    : 20;
  const bool is_resized = columns_ != columns || heat_rows_ != heat_rows;
  columns_ = columns;
  heat_rows_ = heat_rows;
  if (findings_ && is_resized) {
    cursor_.fit(findings_->activity->span, columns_);
    ask_for_picture();
  }
  if (!picture_) return draw_title(canvas, "Timeline", {}, "naming functions…");

  const u64 start = picture_->activity->run->snapshot->start;
  draw_title(canvas, "Timeline", text::range_text(picture_->query.scale.window, start), state());
  const int top = 1 + draw_findings(canvas.part(0, 1, canvas.width(), canvas.height() / 5));
  const int heat_height =
      picture_->heat_map.rows == 0 ? 0 : static_cast<int>(picture_->heat_map.rows) + 1;
  const int room = canvas.height() - 1 - top - heat_height;
  const int lanes_height = std::min(room, 2 + 2 * static_cast<int>(picture_->lanes.size()));
  draw_lanes(canvas.part(0, top, canvas.width(), lanes_height));
  draw_heat_map(canvas.part(0, top + lanes_height, canvas.width(), heat_height));
  draw_under_cursor(canvas.row(canvas.height() - 1));
}

// Returns how many lines it took.
int TimelineView::draw_findings(const Canvas& canvas) {
  const std::vector<analysis::Episodes>& episodes = findings_->episodes;
  const int count = std::min({static_cast<int>(episodes.size()), canvas.height(), 9});
  findings_area_ = canvas.part(0, 0, canvas.width(), count).area();
  if (episodes.empty()) canvas.put(1, 0, "No bursts, stalls or serial phases.", style::faint);
  for (int y = 0; y < count; ++y) {
    const int x = canvas.put(1, y, fmt::format("{}  ", y + 1), style::key);
    canvas.put(x, y,
               elide(text::episodes_text(*findings_->activity, episodes[y]), canvas.width() - x),
               style::strong);
  }
  return std::max(count, 1);
}

size_t TimelineView::cursor_column() const {
  return picture_->query.scale.column_at(cursor_.range().first + cursor_.range().length() / 2);
}

void TimelineView::draw_lanes(const Canvas& canvas) {
  const int left = lane_label_width(canvas.width());
  const analysis::TimeScale& scale = picture_->query.scale;
  const size_t cursor = cursor_column();
  canvas.put(left, 0, text::time_axis(*picture_));
  canvas.put(left + static_cast<int>(cursor), 0, "▼", style::key);

  const Canvas body = canvas.below(1);
  const int lines = 2 * std::ssize(picture_->lanes) <= body.height() || lanes_.size() <= 4 ? 2 : 1;
  const auto [first, end] = lanes_.window(body, lines);
  lanes_area_ = canvas.part(left, 0, canvas.width(), canvas.height()).area();
  for (size_t lane = first; lane < end; ++lane) {
    const int y = static_cast<int>(lane - first) * lines;
    body.put(1, y, elide(picture_->lanes[lane].label, left - 2),
             lane == lanes_.index() ? style::selected : style::normal);
    Line bars = text::lane_bars(*picture_, lane);
    for (size_t column = 0; column < bars.size(); ++column) {
      Style& style = bars[column].style;
      if (any_overlaps(baseline_, scale.range_of(column))) style.background = baseline_time;
      if (any_overlaps(selected_, scale.range_of(column))) style.background = selected_time;
    }
    if (lane == lanes_.index() && cursor < bars.size()) bars[cursor] = {"┃", style::key};
    body.put(left, y, bars);
    if (lines == 2) body.put(left, y + 1, text::lane_captions(*picture_, lane));
  }
  if (const size_t more = lanes_.size() - end + picture_->lanes_left_out; more > 0) {
    canvas.put(1, 0, elide(fmt::format("{} more ↓", more), left - 2), style::faint);
  }
}

void TimelineView::draw_heat_map(const Canvas& canvas) {
  const int left = lane_label_width(canvas.width());
  const analysis::HeatMap& map = picture_->heat_map;
  const size_t width = picture_->query.scale.columns;
  heat_area_ = canvas.part(left, 1, canvas.width(), canvas.height()).area();
  if (map.rows == 0) return;
  canvas.put(1, 0, elide(picture_->query.lit ? picture_->query.lit_label : "Second", left - 2),
             style::faint);
  canvas.put(left, 0, text::heat_axis(*picture_, width), style::faint);
  for (size_t row = 0; row < map.rows; ++row) {
    const int y = 1 + static_cast<int>(row);
    canvas.put_right(left - 1, y, text::heat_row_label(map, row), style::faint);
    Line cells = text::heat_row(map, row, width);
    for (size_t column = 0; column < cells.size(); ++column) {
      if (any_overlaps(selected_, map.range_of(column, row)))
        cells[column].style.background = selected_time;
    }
    canvas.put(left, y, cells);
  }
}

const analysis::LaneCell* TimelineView::cell_under_cursor() const {
  if (!picture_ || lanes_.empty()) return nullptr;
  return &picture_->lanes[lanes_.index()].cells[cursor_column()];
}

void TimelineView::draw_under_cursor(const Canvas& line) const {
  const u64 start = picture_->activity->run->snapshot->start;
  int x = 1;
  if (!selected_.empty()) {
    u64 length = 0;
    for (const profile::TimeRange& range : selected_) length += range.length();
    const std::string when = selected_.size() > 1 ? fmt::format("{} ranges", selected_.size())
                                                  : text::range_text(selected_.front(), start);
    x = line.put(x, 0,
                 fmt::format("Selected {} ({})  ", when,
                             text::duration_text(static_cast<double>(length) / 1e9)),
                 style::key);
  }
  const analysis::LaneCell* cell = cell_under_cursor();
  if (cell == nullptr) return;
  x = line.put(
      x, 0,
      fmt::format("At {:.3f} s: {:.0f}% running",
                  static_cast<double>(cursor_.range().first - start) / 1e9, 100 * cell->running));
  if (cell->function != analysis::Activity::none) {
    x = line.put(x, 0, fmt::format(" {}", picture_->activity->name_of(cell->function)),
                 style::strong);
  }
  if (!cell->wait.empty()) {
    line.put(x, 0,
             fmt::format(", {:.0f}% waiting for {}", 100 * (cell->blocked + cell->runnable),
                         cell->wait));
  }
}

BrowserAction timeline_action(Application& application, RunFeed& feed,
                              std::shared_ptr<AnnotationSession> annotation) {
  const auto open = [&application, &feed,
                     annotation = std::move(annotation)](const Selection& selection) {
    const auto run = application.latest<profile::TimedRun>();
    if (run->snapshot->spans.size() > 1) {
      throw Error("each of these recordings has its own clock", "open one of them alone");
    }
    if (run->timeline.size() == 0) {
      throw Error("no sample has a time", run->snapshot->run->live
                                              ? "wait for some"
                                              : "record with hotline, or with perf's -T");
    }
    application.open<TimelineView>(feed, selection, annotation);
  };
  return {{'T'}, "Show when it was busy, and choose a range of time", open, "timeline"};
}

}  // namespace hotline::tui
