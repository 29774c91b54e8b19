#include "tui/lock_list.h"

#include "base/error.h"
#include "tui/application.h"

namespace hotline::tui {

LockList::LockList(Application& application, Setup setup)
    : View(application, "locks"), setup_(std::move(setup)), work_(application) {
  bind(
      {key::enter, key::right, 'a'}, "Annotate the function, at that line",
      [this] { annotate_selected(); }, "annotate");
  bind_movement(cursor_);
}

void LockList::update() {
  constexpr size_t most_locks = 200;
  const profile::SharedSnapshot snapshot = application().latest<profile::Snapshot>();
  if (!snapshot || std::exchange(asked_, snapshot) == snapshot) return;
  work_.run(
      [finder = finder_, snapshot, filter = setup_.filter] {
        auto page = std::make_shared<Page>(finder->find(snapshot, filter));
        page->lines = text::lay_out_locks(page->report, most_locks);
        return page;
      },
      [this](std::shared_ptr<const Page> page) { take(std::move(page)); });
}

void LockList::take(std::shared_ptr<const Page> page) {
  page_ = std::move(page);
  cursor_.resize(page_->lines.size());
  const auto has_code = [](const text::LockLine& line) { return line.code != nullptr; };
  const auto first = std::ranges::find_if(page_->lines, has_code);
  if (cursor_.index() == 0 && first != page_->lines.end()) {
    cursor_.select(first - page_->lines.begin());
  }
}

void LockList::annotate_selected() const {
  const analysis::NamedFrame* code = cursor_.empty() ? nullptr : page_->lines[cursor_.index()].code;
  if (code == nullptr || !analysis::function_of(*code)) {
    throw Error("there is no known function on this line", "choose a waiter or a holder");
  }
  setup_.annotate(*code);
}

void LockList::draw(const Canvas& canvas) {
  draw_title(canvas, "Locks", setup_.subject, setup_.state ? setup_.state() : "");
  if (!page_) {
    canvas.put(1, 2, "Looking at the threads…", style::faint);
    return;
  }
  const Canvas body = canvas.below(1);
  const auto [first, end] = cursor_.window(body);
  for (size_t index = first; index < end; ++index) {
    const Canvas row = body.row(static_cast<int>(index - first));
    row.put(1, 0, page_->lines[index].text);
    if (index == cursor_.index()) row.restyle(style::selected);
  }
}

BrowserAction locks_action(Application& application,
                           std::function<void(const Selection&)> annotate) {
  const auto open = [&application, annotate = std::move(annotate)](const Selection& selection) {
    if (!selection.spots->snapshot->run->wall_clock()) {
      throw Error("this profile has only running time", "sample with --wall");
    }
    analysis::Filter threads = selection.spots->query.filter.of_threads();
    const auto annotate_site = [annotate,
                                spots = selection.spots](const analysis::NamedFrame& code) {
      annotate({spots, code, function_of(code), code.module->address_of(code.frame.code_offset())});
    };
    application.open<LockList>(LockList::Setup{.filter = threads, .annotate = annotate_site});
  };
  return {{'l'}, "Of a wall-clock profile: show its locks", open};
}

}  // namespace hotline::tui
