#include "tui/notice_list.h"

#include <algorithm>
#include <string>
#include <utility>

#include "tui/application.h"
#include "tui/pager.h"

namespace hotline::tui {
namespace {

Span severity_label(Severity severity) {
  if (severity == Severity::warning) return {"warning  ", style::warning};
  if (severity == Severity::note) return {"note     ", style::accent};
  return {"detail   ", style::faint};
}

// A notice is a cause, a semicolon and a remedy. Half a remedy is of no use, so the cause gives
// way, and a remedy that leaves it too little is left for the list.
std::string fitted_notice(std::string_view text, int width) {
  constexpr int least_of_cause = 24;
  size_t end_of_cause = 0;
  for (int depth = 0; end_of_cause < text.size(); ++end_of_cause) {
    depth += (text[end_of_cause] == '(' ? 1 : 0) - (text[end_of_cause] == ')' ? 1 : 0);
    if (depth <= 0 && text.substr(end_of_cause).starts_with("; ")) break;
  }
  const std::string_view cause = text.substr(0, end_of_cause);
  const std::string_view remedy = text.substr(end_of_cause);
  const int room = width - width_of(remedy);
  if (room < std::min(least_of_cause, width_of(cause))) return elide(cause, width);
  return elide(cause, room).append(remedy);
}

}  // namespace

void draw_notice_line(const Canvas& canvas, const std::vector<Notice>& notices) {
  const Notice& gravest =
      *std::ranges::max_element(notices.rbegin(), notices.rend(), {}, &Notice::severity);
  Line more;
  if (notices.size() > 1 || width_of(gravest.text) > canvas.width() - 2) {
    const std::string count = notices.size() > 1 ? " " + std::to_string(notices.size() - 1) : "";
    more = {{"  !", style::key}, {count + " more", style::faint}};
  }
  const std::string text = fitted_notice(gravest.text, canvas.width() - 2 - width_of(more));
  const Style look = gravest.severity == Severity::warning ? style::warning : style::faint;
  canvas.put(canvas.put(1, 0, text, look), 0, more);
}

void open_notices(Application& application, std::vector<Notice> notices) {
  if (notices.empty()) {
    application.say("There are no notices");
    return;
  }
  const Pager::Layout layout = [notices = std::move(notices)](int width) {
    std::vector<Line> lines;
    for (const Notice& notice : notices) {
      append_paragraph(lines, severity_label(notice.severity), notice.text, width);
      lines.emplace_back();
    }
    return lines;
  };
  application.open<Pager>("Notices", layout);
}

}  // namespace hotline::tui
