#include <algorithm>
#include <filesystem>
#include <functional>
#include <utility>

#include <fmt/format.h>

#include "base/error.h"
#include "base/file.h"
#include "base/printable.h"
#include "base/string_tools.h"
#include "tui/application.h"
#include "tui/browser/browser.h"
#include "tui/menu.h"
#include "tui/pager.h"
#include "tui/prompt.h"

namespace hotline::tui {
namespace {

using analysis::Field;

struct Grouping {
  Key shortcut;
  std::string label;
  analysis::Fields keys;
};

std::vector<Grouping> usual_groupings() {
  return {
      {'f', "Function", {Field::dso, Field::function}},
      {'y', "Symbol, as in perf", {Field::dso, Field::symbol}},
      {'n', "Command and function", {Field::comm, Field::dso, Field::function}},
      {'r', "Thread and function", {Field::tid, Field::dso, Field::function}},
      {'l', "Source line", {Field::srcline, Field::function}},
      {'s', "Source file", {Field::srcfile}},
      {'d', "Shared object", {Field::dso}},
      {'c', "Command", {Field::comm}},
      {'p', "Process", {Field::tgid}},
      {'m', "Command line", {Field::cmdline}},
      {'t', "Thread", {Field::tid}},
      {'u', "CPU", {Field::cpu}},
      {'a',
       "What is waited for, and function (--wall)",
       {Field::wait, Field::dso, Field::function}},
      {'w', "State, and what is waited for (--wall)", {Field::state, Field::wait}},
  };
}

std::string unused_dump_name() {
  for (int number = 0;; ++number) {
    std::string name = fmt::format("hotline.hist.{}", number);
    std::error_code unreadable;
    if (!exists(std::filesystem::symlink_status(name, unreadable))) return name;
  }
}

}  // namespace

void Browser::open_selected() {
  const OutlineLine* line = list_.selected_line();
  if (!line) return;
  if (line->row->parked_threads != 0) {
    zoom_in({ZoomKind::parked, {.parked = analysis::Parked::only}});
  } else if (list_.selection().code) {
    annotate_selected();
  } else if (line->can_open && setup_.query.hierarchy) {
    list_.toggle_selected(Unfolding::open);
  } else {
    zoom_into_row();
  }
}

void Browser::annotate_selected() {
  const Selection selection = list_.selection();
  if (!selection.code) throw Error("no function is selected", "press s to group by function");
  if (!selection.function) {
    throw Error("no function is known at this address in " + selection.code->module->name());
  }
  list_.hold_selected_line();
  setup_.annotate(selection);
}

void Browser::choose_grouping() {
  std::vector<MenuItem> items;
  size_t current = 0;
  for (const auto& [shortcut, label, keys] : usual_groupings()) {
    if (keys == setup_.query.keys) current = items.size();
    items.push_back({label, [this, keys = keys] { regroup(keys); }, shortcut});
  }
  const auto typed = [this](const std::string& list) {
    analysis::Fields keys = analysis::parse_fields(list);
    std::erase_if(keys, std::not_fn(analysis::is_key));
    if (keys.empty()) throw Error("that is nothing to group by", "name a key, such as symbol");
    if (needs_data(keys) && !setup_.has_data) {
      throw Error("the data of these samples has not been named",
                  "start `hotline report -s type,field` on a c2c recording");
    }
    if (contains(keys, Field::time) && !setup_.has_time_quanta) {
      throw Error("the samples were not counted by time",
                  "press T, or start `hotline report -s time`");
    }
    regroup(std::move(keys));
  };
  items.push_back(
      {"Other sort keys…", [this, typed] { application().open<Prompt>("Sort keys", typed); }, 'o'});
  application().open<Menu>("Group by", std::move(items), current);
}

void Browser::choose_limit() {
  application().open<Prompt>("Hide rows under this percentage", [this](const std::string& text) {
    const std::optional<double> percent = text.empty() ? 0 : parse_number<double>(trim(text));
    if (!percent || !(*percent >= 0 && *percent <= 100)) {
      throw Error("'" + text + "' is no percentage", "type a number from 0 to 100");
    }
    setup_.query.least_percent = *percent;
    ask();
  });
}

void Browser::step_events(int step) {
  const auto& sets = setup_.event_sets;
  const auto current = std::ranges::find(sets, setup_.query.metrics) - sets.begin();
  setup_.query.metrics = sets[(current + std::ssize(sets) + step) % std::ssize(sets)];
  ask();
}

void Browser::show_whole_name() {
  const OutlineLine* line = list_.selected_line();
  if (!line) return;
  std::vector<std::pair<std::string_view, std::string>> facts;
  for (const Field key : std::span(list_.outline()->spots->query.keys).first(line->row->keys)) {
    if (!line->call && !names_function(key)) {
      facts.emplace_back(heading_of(key), cell_text(*line->row, key));
    }
  }
  if (const std::optional<analysis::NamedFrame> code = list_.selection().code) {
    facts.emplace_back("Function", code->readable_label());
    if (code->shown().identity() != nullptr) {
      facts.emplace_back("Linkage name", code->shown().linkage_name());
    }
    if (code->symbol != nullptr && code->source != nullptr &&
        code->module->name_of(*code->symbol) != code->source->name) {
      facts.emplace_back("Compiled into", code->module->name_of(*code->symbol));
    }
    facts.emplace_back("Path", code->module->path());
    if (!code->file.empty()) {
      facts.emplace_back("Source", fmt::format("{}:{}", code->file, code->line));
    }
  }
  application().open<Pager>("The selected row", [facts](int width) {
    std::vector<Line> lines;
    for (const auto& [label, text] : facts) {
      append_paragraph(lines, {fmt::format("{:>13}  ", label), style::faint}, text, width);
    }
    return lines;
  });
}

void Browser::open_actions() {
  std::vector<MenuItem> items;
  for (const Binding& binding : bindings()) {
    const Key key = binding.keys.front();
    if (key != 'm' && key != 'q' && !typed_text(key).empty()) {
      items.push_back({binding.help, binding.action, key});
    }
  }
  application().open<Menu>("Actions", std::move(items));
}

void Browser::dump() {
  std::string heading;
  for (const Line& line : header(ListPainter::unlimited_width)) {
    for (const Span& span : line) append_printable(heading, span.text);
    heading += '\n';
  }
  errand_.run(
      [heading, outline = list_.outline(), columns = setup_.columns, verbose = setup_.verbose] {
        return heading + outline_text(*outline, columns, verbose);
      },
      [this](const std::string& text) {
        const std::string name = unused_dump_name();
        replace_file(name, text);
        application().say("Wrote " + name);
      });
}

}  // namespace hotline::tui
