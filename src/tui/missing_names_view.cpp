#include "tui/missing_names_view.h"

#include <utility>

#include "text/missing_names_text.h"
#include "tui/application.h"
#include "tui/background.h"
#include "tui/pager.h"

namespace hotline::tui {
namespace {

using MissingList = std::vector<analysis::Missing>;

std::vector<Line> lay_out_missing(const MissingList& list, int width) {
  if (list.empty()) return {{{"Every sample has a name and a source line."}}};
  std::vector<Line> lines;
  const auto add = [&](const char* label, std::string_view text) {
    if (!text.empty()) append_paragraph(lines, {label}, text, width);
  };
  for (const analysis::Missing& missing : list) {
    for (std::string& part : wrap(text::missing_headline(missing), width)) {
      lines.push_back({{std::move(part), style::strong}});
    }
    add("  Reason:   ", missing.why.reason);
    const char* label = "  Searched: ";
    for (const std::string& place : missing.why.searched) {
      add(std::exchange(label, "            "), place);
    }
    add("  Remedy:   ", missing.why.remedy);
    lines.emplace_back();
  }
  return lines;
}

class MissingNamesView : public Pager {
 public:
  MissingNamesView(Application& application, analysis::SharedHotSpots spots)
      : Pager(application, "Missing names and lines", "Looking..."), work_(application) {
    const auto find = [spots = std::move(spots)] {
      return analysis::find_missing_names(*spots->snapshot,
                                          {spots->query.metrics, spots->query.filter, true});
    };
    work_.run(find, [this](MissingList list) {
      show([list = std::move(list)](int width) { return lay_out_missing(list, width); });
    });
  }

 private:
  Background work_;
};

}  // namespace

BrowserAction missing_names_action(Application& application) {
  return {{'n'},
          "Explain the missing names and source lines",
          [&application](const Selection& selection) {
            application.open<MissingNamesView>(selection.spots);
          }};
}

}  // namespace hotline::tui
