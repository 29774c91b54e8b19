#pragma once

#include <memory>
#include <optional>

#include "tui/application.h"
#include "tui/background.h"
#include "tui/browser/browser_setup.h"
#include "tui/browser/list_painter.h"
#include "tui/browser/outline.h"
#include "tui/canvas.h"
#include "tui/list_cursor.h"

namespace hotline::tui {

// The rows of the browser: keeps them up to date with a snapshot and a query, in the background,
// and keeps the cursor on its row meanwhile.
class HotSpotList {
 public:
  HotSpotList(Application& application, analysis::Fields columns, bool verbose);

  void show(profile::SharedSnapshot snapshot);
  void ask(analysis::HotSpotQuery query);

  // Null until the first answer, and then the last, which may be to an earlier query.
  const SharedOutline& outline() const { return outline_; }
  // The rows shown are not yet the full answer to the query.
  bool is_provisional() const { return !answered_; }
  // Null if there is none.
  const OutlineLine* selected_line() const;
  // There must be an outline.
  Selection selection() const;

  ListCursor& cursor() { return cursor_; }
  // Keeps the cursor on a line from now on. Nullopt sends it back to the top.
  void hold(std::optional<u64> id);
  void hold_selected_line();

  void toggle_selected(Unfolding how);
  void expand_everything(bool expand);

  void draw(const Canvas& canvas);

 private:
  void refresh();
  void preview();
  void accept(analysis::SharedHotSpots spots, bool is_preview);
  void unfold();
  void take(SharedOutline outline);
  void follow_ranks(const Outline& before);
  std::optional<size_t> index_of_held_line() const;

  analysis::Fields columns_;
  bool verbose_;
  profile::SharedSnapshot snapshot_;
  u64 names_version_ = 0;
  analysis::HotSpotQuery query_;
  Expansion expansion_;
  std::shared_ptr<analysis::HotSpotFinder> finder_;
  analysis::SharedHotSpots spots_;
  bool is_preview_ = false;
  bool answered_ = false;
  SharedOutline outline_;
  ListCursor cursor_;
  std::optional<u64> held_;
  bool chosen_ = false;  // The user put the cursor on the line that is held.
  ColumnNeeds needs_;
  Background finding_;
  Background previewing_;
  Background unfolding_;
};

}  // namespace hotline::tui
