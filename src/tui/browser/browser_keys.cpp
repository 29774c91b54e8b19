#include "tui/application.h"
#include "tui/attribution_keys.h"
#include "tui/browser/browser.h"

namespace hotline::tui {

using analysis::Field;

void Browser::bind_keys() {
  bind(
      {key::enter, key::right}, "Open the row: annotate a function, or list a group's functions",
      [this] { open_selected(); }, "open");
  bind({'a'}, "Annotate the function", [this] { annotate_selected(); });
  if (setup_.event_sets.size() > 1) {
    bind({key::tab}, "Next event", [this] { step_events(1); }, "event");
    bind({key::back_tab}, "Previous event", [this] { step_events(-1); });
  }
  bind_trees();
  bind({'/'}, "Filter by function name", [this] { search(); }, "filter");
  bind({'s'}, "Group by something else", [this] { choose_grouping(); }, "group");
  for (const BrowserAction& action : setup_.actions) {
    bind(action.keys, action.help, [this, &action] { action.run(list_.selection()); }, action.hint);
  }
  bind(own_code_binding(application()));
  bind(as_sampled_binding(application()));
  bind(runtime_binding(application()));
  bind_filters();
  bind({'w'}, "Show the whole name, object and source line", [this] { show_whole_name(); });
  bind({'P'}, "Write the list to hotline.hist.N", [this] { dump(); });
  bind({'m'}, "Menu of these actions", [this] { open_actions(); });
  bind_movement(list_.cursor(), [this] { list_.hold_selected_line(); });
  bind({'q'}, "Quit", [this] { application().close(); }, "quit");
}

void Browser::bind_trees() {
  const auto toggle_hierarchy = [this] {
    setup_.query.hierarchy = !setup_.query.hierarchy;
    regroup(setup_.query.keys);
  };
  const bool has_trees = setup_.query.calls || setup_.query.hierarchy;
  bind(
      {'+', '-'}, "Expand along the heaviest path, or collapse",
      [this] { list_.toggle_selected(Unfolding::open); }, has_trees ? "expand" : "");
  bind({'e'}, "Expand or collapse all under the row",
       [this] { list_.toggle_selected(Unfolding::open_throughout); });
  bind({'E'}, "Expand everything", [this] { list_.expand_everything(true); });
  bind({'C'}, "Collapse everything", [this] { list_.expand_everything(false); });
  bind({'H'}, "Show the keys as a hierarchy, or as columns", toggle_hierarchy);
}

void Browser::bind_filters() {
  const auto toggle = [this](bool& setting) {
    return [this, &setting] {
      setting = !setting;
      ask();
    };
  };
  const auto kernel = [this] {
    if (!zoom_out(ZoomKind::kernel)) zoom_in({ZoomKind::kernel, {.only_kernel = true}});
  };
  const auto undo = [this] {
    if (!zooms_.empty()) {
      zoom_out(zooms_.back().kind);
    } else if (setup_.widen_time) {
      setup_.widen_time();
    }
  };
  const analysis::Fields thread_keys{Field::tid, Field::pid, Field::comm, Field::tgid};
  bind({'t'}, "Zoom into the thread, or out again",
       [this, thread_keys] { toggle_zoom(ZoomKind::thread, thread_keys); });
  bind({'d'}, "Zoom into the shared object, or out again",
       [this] { toggle_zoom(ZoomKind::object, {Field::dso, Field::symbol, Field::function}); });
  bind({'k'}, "Zoom into the kernel, or out again", kernel);
  bind({'W'}, "Of a wall-clock profile: all time, only running, or only waiting",
       [this] { next_state(); });
  bind({key::escape, key::left}, "Undo the last zoom or filter, and then the range of time", undo);
  bind({'K'}, "Hide or show kernel code", toggle(setup_.query.filter.hide_kernel));
  bind({'U'}, "Hide or show user code", toggle(setup_.query.filter.hide_user));
  bind({'F'}, "Shares of the filtered samples, or of all", toggle(setup_.query.relative));
  bind({'L'}, "Hide rows under a percentage", [this] { choose_limit(); });
}

}  // namespace hotline::tui
