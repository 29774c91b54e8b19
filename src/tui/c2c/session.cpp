#include "tui/c2c/session.h"

#include "base/error.h"
#include "tui/application.h"
#include "tui/pager.h"

namespace hotline::tui::c2c {

void Session::refresh() {
  const sharing::SharedSnapshot snapshot = application_.latest<sharing::Snapshot>();
  if (std::exchange(analysed_, snapshot) == snapshot) return;
  work_.run(
      [snapshot, analyser = setup_.analyser, query = setup_.query] {
        return std::make_shared<const analysis::c2c::Report>(analyser->analyse(*snapshot, query));
      },
      [this](const SharedReport& report) {
        if (setup_.on_report) setup_.on_report(*report);
        application_.publish(report);
      });
}

void Session::open_tables() const {
  const SharedReport report = application_.latest<analysis::c2c::Report>();
  if (!report) return;
  if (report->source != sharing::Source::hardware) {
    throw Error("perf's tables count HITMs, which timer samples do not show");
  }
  application_.open<Pager>("perf's tables", text::c2c::line_table(*report) + "\n" +
                                                text::c2c::offset_table(*report, setup_.tables) +
                                                text::c2c::totals_tables(*report));
}

std::vector<Binding> Session::common_keys() {
  const auto next_node_info = [this] {
    constexpr std::array says{"their numbers", "their shares", "their CPUs"};
    const size_t next = (static_cast<size_t>(setup_.tables.node_info) + 1) % says.size();
    setup_.tables.node_info = static_cast<text::c2c::NodeInfo>(next);
    application_.say(std::string("The wide tables (w) show nodes by ") + says[next]);
  };
  std::vector<Binding> keys{
      {{'w'}, "Show perf's wide tables (hardware samples)", [this] { open_tables(); }},
      {{'n'}, "Change what those say of nodes", next_node_info}};
  const sharing::SharedSnapshot snapshot = application_.latest<sharing::Snapshot>();
  if (snapshot && snapshot->source == sharing::Source::hardware) {
    keys.front().hint = "perf's tables";
  }
  keys.insert(keys.end(), setup_.more_keys.begin(), setup_.more_keys.end());
  return keys;
}

}  // namespace hotline::tui::c2c
