#include "tui/diff/change_list.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.h"
#include "tui/application.h"
#include "tui/attribution_keys.h"
#include "tui/prompt.h"

namespace hotline::tui::diff {
namespace {

using analysis::Grain;

// In any letter case, where `sought` is in lower case.
bool mentions(const analysis::CodeName& name, std::string_view sought) {
  const std::string text = fmt::format("{} {} {}", name.object, name.line, name.function);
  const auto matches = [](unsigned char letter, unsigned char wanted) {
    return letter == wanted || std::tolower(letter) == wanted;
  };
  return sought.empty() || !std::ranges::search(text, sought, matches).empty();
}

}  // namespace

ChangeList::ChangeList(Application& application, Setup setup)
    : View(application, "Changes"), setup_(std::move(setup)), work_(application) {
  bind_keys();
  compare();
}

void ChangeList::bind_keys() {
  const auto next_grain = [this] {
    setup_.query.grain = static_cast<Grain>((static_cast<int>(setup_.query.grain) + 1) % 3);
    compare();
  };
  const auto change_rank = [this] {
    setup_.query.by_share = !setup_.query.by_share;
    compare();
  };
  const auto change_noise = [this] {
    hides_noise_ = !hides_noise_;
    list_rows();
  };
  bind(
      {key::enter, key::right}, "Open an object's functions, a function's lines, a line's code",
      [this] { open_selected(); }, "open");
  bind(
      {'a'}, "Annotate it in the new recording", [this] { annotate(analysis::new_side); },
      "new code");
  bind(
      {'o'}, "Annotate it in the old recording", [this] { annotate(analysis::old_side); },
      "old code");
  bind({'s'}, "List functions, source lines or objects", next_grain, "group");
  bind({'%'}, "Rank by change in share, or in absolute cost", change_rank, "rank");
  bind({'c'}, "Include callees in each row, or not", [this] { change_children(); });
  bind({'n'}, "Hide or show the changes that are within noise", change_noise, "noise");
  bind({'/'}, "Show only rows whose names contain some text", [this] { ask_search(); }, "filter");
  bind(as_sampled_binding(application()));
  bind({key::tab}, "Next event", [this] { change_event(1); });
  bind({key::back_tab}, "Previous event",
       [this] { change_event(setup_.comparison->events().size() - 1); });
  bind_movement(cursor_);
}

void ChangeList::update() {
  const bool as_sampled = attribution_in(application()).as_sampled;
  if (std::exchange(setup_.query.as_sampled, as_sampled) != as_sampled) compare();
}

void ChangeList::compare() {
  work_.cancel();
  work_.run(
      [comparison = setup_.comparison, query = setup_.query] { return comparison->compare(query); },
      [this](analysis::ProfileDiff diff) {
        diff_ = std::move(diff);
        list_rows();
      });
}

void ChangeList::list_rows() {
  if (!diff_) return;
  table_.reset();
  rows_.clear();
  for (const analysis::DiffRow& row : diff_->events[setup_.event].rows) {
    if (hides_noise_ && row.change.is_noise(diff_->by_share)) continue;
    if (mentions(row.name, sought_)) rows_.push_back(&row);
  }
  cursor_.resize(rows_.size());
  cursor_.select(0);
}

const analysis::DiffRow& ChangeList::selected() const {
  if (cursor_.empty()) throw Error("no row is selected");
  return *rows_[cursor_.index()];
}

void ChangeList::open_selected() {
  const analysis::DiffRow& row = selected();
  if (diff_->grain == Grain::line) {
    return annotate(row.new_code ? analysis::new_side : analysis::old_side);
  }
  Setup inner = setup_;
  inner.query.least_percent = 0;
  inner.query.filter.values[analysis::Field::dso] = {row.name.object};
  inner.query.grain = diff_->grain == Grain::object ? Grain::function : Grain::line;
  if (diff_->grain == Grain::function)
    inner.query.filter.values[analysis::Field::symbol] = {row.name.function};
  application().open<ChangeList>(std::move(inner));
}

void ChangeList::annotate(analysis::Side side) {
  const bool is_old = side == analysis::old_side;
  const std::optional<analysis::SampledCode>& code =
      is_old ? selected().old_code : selected().new_code;
  if (diff_->grain == Grain::object) {
    throw Error("this is a whole object", "Enter lists its functions");
  }
  if (!code) {
    throw Error(fmt::format("the {} recording has no samples in a function of this name",
                            is_old ? "old" : "new"));
  }
  setup_.annotate(side, setup_.event, *code);
}

void ChangeList::change_children() {
  if (!setup_.has_stacks) {
    throw Error("this needs call graphs in both recordings", "record with -g");
  }
  setup_.query.children = !setup_.query.children;
  compare();
}

void ChangeList::change_event(size_t step) {
  const size_t events = setup_.comparison->events().size();
  if (events == 1) throw Error("only one event is in both recordings");
  setup_.event = (setup_.event + step) % events;
  list_rows();
}

void ChangeList::ask_search() {
  const auto search = [this](const std::string& text) {
    sought_ = text;
    list_rows();
  };
  application().open<Prompt>("Filter", search, sought_, search);
}

std::string ChangeList::state() const {
  std::vector<std::string> parts;
  if (work_.busy()) parts.emplace_back("comparing…");
  if (!sought_.empty()) parts.push_back("filter: " + sought_);
  if (hides_noise_) parts.emplace_back("noise hidden");
  if (setup_.query.children) parts.emplace_back("with callees");
  if (setup_.query.as_sampled) parts.emplace_back("as sampled");
  if (setup_.query.by_share) parts.emplace_back("by share");
  return fmt::to_string(fmt::join(parts, "  "));
}

void ChangeList::draw(const Canvas& canvas) {
  const analysis::DiffQuery& query = setup_.query;
  const auto& functions = query.filter.values_of(analysis::Field::symbol);
  const auto& scope = functions.empty() ? query.filter.values_of(analysis::Field::dso) : functions;
  draw_title(canvas, "hotline diff", fmt::to_string(fmt::join(scope, ", ")), state());
  if (!diff_) return;
  if (!table_ || std::exchange(table_width_, canvas.width()) != canvas.width()) {
    // A line's text needs room too.
    const auto width = static_cast<size_t>(canvas.width());
    table_.emplace(*diff_, diff_->events[setup_.event],
                   text::diff::Room{width, diff_->grain == Grain::line ? width / 4 : width});
  }
  int y = 1;
  for (const Line& total : table_->totals()) canvas.put(1, y++, total);
  canvas.put(1, y++, text::diff::noise_legend, style::faint);
  canvas.put(0, y++, table_->heading());
  const Canvas body = canvas.below(y);
  if (rows_.empty()) {
    body.put(1, 1, hides_noise_ ? "No change is beyond noise." : "No row matches.");
  }
  const auto [first, end] = cursor_.window(body);
  for (size_t index = first; index < end; ++index) {
    const Canvas row = body.row(static_cast<int>(index - first));
    row.put(0, 0, table_->row(*rows_[index]));
    if (index == cursor_.index()) row.restyle(style::selected);
  }
}

}  // namespace hotline::tui::diff
