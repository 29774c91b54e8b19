#include "tui/browser/hot_spot_list.h"

#include <algorithm>
#include <utility>

#include "base/parallel.h"

namespace hotline::tui {

namespace {

using analysis::Field;

analysis::HotSpotQuery without_debug_information(analysis::HotSpotQuery query) {
  if (std::erase_if(query.keys, [](Field key) { return key_of(key).needs_lines; }) > 0) {
    if (std::ranges::none_of(query.keys, analysis::names_function))
      query.keys.push_back(Field::symbol);
    query.order.clear();
  }
  query.inlined = query.attribution.own_code = false;
  if (query.calls) query.calls->key = analysis::FrameKey::function;
  return query;
}

}  // namespace

HotSpotList::HotSpotList(Application& application, analysis::Fields columns, bool verbose)
    : columns_(std::move(columns)),
      verbose_(verbose),
      finding_(application, Background::Pace::resting),
      previewing_(application),
      unfolding_(application) {}

void HotSpotList::show(profile::SharedSnapshot snapshot) {
  if (!snapshot ||
      (snapshot == snapshot_ && snapshot->modules->names_version() == names_version_)) {
    return;
  }
  snapshot_ = std::move(snapshot);
  refresh();
}

void HotSpotList::ask(analysis::HotSpotQuery query) {
  // A job that is abandoned goes on using its finder.
  if (!finder_ || finding_.busy()) finder_ = std::make_shared<analysis::HotSpotFinder>();
  finding_.cancel();
  previewing_.cancel();
  query_ = std::move(query);
  answered_ = false;
  refresh();
}

void HotSpotList::refresh() {
  if (!snapshot_) return;
  names_version_ = snapshot_->modules->names_version();
  finding_.run([finder = finder_, snapshot = snapshot_,
                query = query_] { return finder->find(snapshot, query); },
               [this](analysis::SharedHotSpots spots) {
                 answered_ = true;
                 previewing_.cancel();
                 accept(std::move(spots), false);
               });
  if (!answered_ && (!spots_ || is_preview_ || spots_->snapshot != snapshot_)) preview();
}

// Debug information can take seconds to load. Until it has, show what symbols alone can tell.
void HotSpotList::preview() {
  const analysis::Fields filtered = query_.filter.keys();
  if (!query_.naming().reads_any_lines() || analysis::needs_lines(filtered) ||
      contains(filtered, Field::function)) {
    return;
  }
  previewing_.run(
      [snapshot = snapshot_, query = without_debug_information(query_)] {
        return analysis::HotSpotFinder().find(snapshot, query);
      },
      [this](analysis::SharedHotSpots spots) { accept(std::move(spots), true); });
}

void HotSpotList::accept(analysis::SharedHotSpots spots, bool is_preview) {
  spots_ = std::move(spots);
  is_preview_ = is_preview;
  unfold();
}

void HotSpotList::unfold() {
  if (!spots_) return;
  unfolding_.run(
      [spots = spots_, expansion = expansion_] { return make_outline(spots, expansion); },
      [this](SharedOutline outline) { take(std::move(outline)); });
}

void HotSpotList::take(SharedOutline outline) {
  SharedOutline before = std::exchange(outline_, std::move(outline));
  if (before && before->spots->query.keys != outline_->spots->query.keys) needs_.clear();
  // A runtime's hottest code is at the far end of its program's list, if it is there at all.
  if (before && before->spots->snapshot->view != outline_->spots->snapshot->view) hold({});
  cursor_.resize(outline_->lines.size());
  if (!cursor_.empty() && before && before->spots->snapshot != outline_->spots->snapshot) {
    follow_ranks(*before);
  } else if (!cursor_.empty()) {
    cursor_.select(index_of_held_line().value_or(0));
  }
  discard(std::move(before));
}

// A row that the user chose is followed wherever it goes. Before that, the cursor settles on the
// first row to stay at the top, but does not follow it so far that an unwatched list scrolls away.
void HotSpotList::follow_ranks(const Outline& before) {
  const std::optional<size_t> index = index_of_held_line();
  if (chosen_) {
    cursor_.select(index.value_or(cursor_.index()));
    hold_selected_line();
  } else if (index && *index < cursor_.page_size()) {
    cursor_.select(*index);
  } else {
    const u64 first = outline_->lines.front().id;
    const bool has_stayed = !before.lines.empty() && before.lines.front().id == first;
    held_ = has_stayed ? std::optional(first) : std::nullopt;
    cursor_.select(0);
  }
}

std::optional<size_t> HotSpotList::index_of_held_line() const {
  const std::vector<OutlineLine>& lines = outline_->lines;
  const auto found = held_ ? std::ranges::find(lines, *held_, &OutlineLine::id) : lines.end();
  if (found == lines.end()) return std::nullopt;
  return found - lines.begin();
}

void HotSpotList::hold(std::optional<u64> id) {
  held_ = id;
  chosen_ = id.has_value();
}

const OutlineLine* HotSpotList::selected_line() const {
  return cursor_.empty() ? nullptr : &outline_->lines[cursor_.index()];
}

void HotSpotList::hold_selected_line() {
  if (const OutlineLine* line = selected_line()) hold(line->id);
}

Selection HotSpotList::selection() const {
  Selection selection{.spots = outline_->spots};
  const OutlineLine* line = selected_line();
  if (!line) return selection;
  const auto keys = std::span(outline_->spots->query.keys).first(line->row->keys);
  const bool is_line = !line->call && contains(keys, Field::srcline);
  if (!line->call && !is_line && std::ranges::none_of(keys, analysis::names_function))
    return selection;

  const analysis::NamedFrame& code = line->call ? *line->call->frame : line->row->place->code;
  selection.code = code;
  selection.function = analysis::function_of(code);
  if (selection.function && is_line) {
    selection.address = code.module->address_of(code.frame.code_offset());
  }
  return selection;
}

void HotSpotList::toggle_selected(Unfolding how) {
  if (cursor_.empty()) return;
  // A chain of calls opens and closes as one, from its head.
  size_t index = cursor_.index();
  while (outline_->lines[index].call && !outline_->lines[index].fork) --index;
  const OutlineLine& line = outline_->lines[index];
  if (!line.can_open) return;
  // The last key's effect may not be on the screen yet.
  const Expansion::Choice last = expansion_.chosen[line.id];
  const bool is_open = last.time > outline_->clock ? last.state != Unfolding::closed : line.is_open;
  expansion_.choose(line.id, is_open ? Unfolding::closed : how);
  hold(line.id);
  unfold();
}

void HotSpotList::expand_everything(bool expand) {
  expansion_.everything = expand;
  expansion_.chosen.clear();
  if (!expand && outline_) {
    for (const OutlineLine& line : outline_->lines) {
      if (line.depth == 0 && line.is_open) expansion_.choose(line.id, Unfolding::closed);
    }
    size_t index = cursor_.index();
    while (index > 0 && outline_->lines[index].depth > 0) --index;
    cursor_.select(index);
    hold_selected_line();
  }
  unfold();
}

void HotSpotList::draw(const Canvas& canvas) {
  const Canvas body = canvas.below(1);
  const auto [first, end] = cursor_.window(body);
  ListPainter painter(*outline_, columns_, verbose_);
  painter.fit(std::span(outline_->lines).subspan(first, end - first), canvas.width(), needs_);
  canvas.put(0, 0, painter.headings());
  canvas.row(0).restyle(style::heading);
  for (size_t index = first; index < end; ++index) {
    const Canvas row = body.row(static_cast<int>(index - first));
    row.put(0, 0, painter.paint(outline_->lines[index]));
    if (index == cursor_.index()) row.restyle(style::selected);
  }
}

}  // namespace hotline::tui
