#include "tui/timeline/process_list.h"

#include "tui/application.h"

namespace hotline::tui {
namespace {

constexpr size_t most_listed_processes = 5000;

}  // namespace

ProcessList::ProcessList(Application& application, analysis::SharedActivity activity,
                         std::function<void(profile::TimeRange)> choose)
    : View(application, "processes"),
      activity_(std::move(activity)),
      lines_(text::lay_out_process_tree(*activity_, most_listed_processes)) {
  cursor_.resize(lines_.size() - 1);
  const auto select_life = [this, &application, choose = std::move(choose)] {
    const u32 process =
        cursor_.empty() ? analysis::Activity::none : lines_[cursor_.index() + 1].process;
    if (process == analysis::Activity::none) return;
    application.close();
    choose(activity_->processes[process].life);
  };
  bind({key::enter, key::right}, "Select the time that the process lived", select_life, "select");
  bind_movement(cursor_);
}

void ProcessList::draw(const Canvas& canvas) {
  draw_title(canvas, "Processes");
  canvas.put(1, 1, lines_.front().text);
  const Canvas body = canvas.below(2);
  const auto [first, end] = cursor_.window(body);
  for (size_t index = first; index < end; ++index) {
    const Canvas row = body.row(static_cast<int>(index - first));
    row.put(1, 0, lines_[index + 1].text);
    if (index == cursor_.index()) row.restyle(style::selected);
  }
}

}  // namespace hotline::tui
