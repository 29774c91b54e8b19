#pragma once

#include <optional>

#include "analysis/timeline/episodes.h"
#include "tui/annotation/session.h"
#include "tui/browser/browser_setup.h"
#include "tui/timeline/run_feed.h"
#include "tui/timeline/time_cursor.h"
#include "tui/view.h"

namespace hotline::tui {

// When the latest profile::TimedRun was busy, and with what. Ranges of time are chosen here.
class TimelineView final : public View {
 public:
  // `opened_on` has the event, the threads, and the function to light up.
  TimelineView(Application& application, RunFeed& feed, const Selection& opened_on,
               std::shared_ptr<AnnotationSession> annotation);

  void update() override;
  void draw(const Canvas& canvas) override;
  bool handle(Key key) override;

 private:
  struct Findings {
    analysis::SharedActivity activity;
    std::vector<analysis::Episodes> episodes;
  };

  struct Light {
    std::string label;  // Raw.
    std::function<bool(const analysis::NamedFrame&)> is_wanted;
  };

  // timeline_keys.cpp
  void bind_cursor_keys();
  void bind_selection_keys();
  void bind_picture_keys();
  void point(bool extends);
  void mark();
  void follow_cursor(profile::TimeRange reached);
  void select_episodes(size_t index);
  void next_episode(int step);
  RunFeed::Ranges selected_ranges() const;
  void compare_with_baseline();
  void compare_with_rest();
  void light_up(const analysis::NamedFrame& function);
  void light_up_by_name(const std::string& text);
  void light_up_under_cursor();
  void open_processes();

  // timeline_view.cpp
  void ask_for_picture();
  std::string state() const;
  int draw_findings(const Canvas& canvas);
  void draw_lanes(const Canvas& canvas);
  void draw_heat_map(const Canvas& canvas);
  void draw_under_cursor(const Canvas& line) const;
  size_t cursor_column() const;
  const analysis::LaneCell* cell_under_cursor() const;

  RunFeed& feed_;
  std::shared_ptr<AnnotationSession> annotation_;
  analysis::HotSpotQuery query_;
  std::shared_ptr<analysis::ActivityFinder> finder_ = std::make_shared<analysis::ActivityFinder>();
  profile::SharedTimedRun asked_;
  std::optional<Findings> findings_;
  std::optional<analysis::Picture> picture_;  // The last one, while the next is drawn.

  TimeCursor cursor_;
  ListCursor lanes_;
  analysis::LaneKind lane_kind_ = analysis::LaneKind::automatic;
  std::optional<Light> light_;
  bool shows_heat_map_ = true;
  size_t heat_rows_ = 0;
  size_t columns_ = 0;

  RunFeed::Ranges selected_;
  RunFeed::Ranges baseline_;                  // The first of two that are to be compared.
  std::optional<profile::TimeRange> anchor_;  // Where a selection that is under way began.
  bool is_marking_ = false;                   // The keys extend it, and not only the mouse.
  size_t episodes_index_ = 0;
  std::optional<size_t> range_index_;  // Among those episodes.

  // Where things were last drawn, for the mouse.
  Area findings_area_;
  Area lanes_area_;
  Area heat_area_;

  Background finding_;
  Background drawing_;
  Background comparing_;
};

// The browser's key for it.
BrowserAction timeline_action(Application& application, RunFeed& feed,
                              std::shared_ptr<AnnotationSession> annotation);

}  // namespace hotline::tui
