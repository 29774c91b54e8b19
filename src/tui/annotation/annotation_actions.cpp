// What the keys of an AnnotationView do, beyond moving and toggling.

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "analysis/annotation/sampled_functions.h"
#include "base/error.h"
#include "base/file.h"
#include "text/annotation/dump_file_name.h"
#include "text/annotation/listing_text.h"
#include "text/folded_name.h"
#include "tui/annotation/annotation_view.h"
#include "tui/application.h"
#include "tui/menu.h"
#include "tui/pager.h"
#include "tui/prompt.h"

namespace hotline::tui {

void AnnotationView::enter() {
  if (panes_.is_in_source()) return enter_line();
  const analysis::ListedInstruction& instruction =
      annotation_->listing->instructions[panes_.instruction()];
  if (instruction.local_target) return panes_.jump_to(*instruction.local_target);
  if (instruction.callee) return open_callee(*instruction.callee, instruction.target);
  if (instruction.flow == isa::Flow::onward) {
    return application().say("Enter follows jumps and calls");
  }
  if (instruction.flow == isa::Flow::ret) {
    if (!panes_.retrace()) application().close();
    return;
  }
  application().say(instruction.target
                        ? fmt::format("No function is known at {:#x}", instruction.target->value)
                        : "Its target is known only when it runs");
}

void AnnotationView::enter_line() {
  if (!panes_.place()) return application().say("This line has no code");
  const std::vector<analysis::Descent> descents =
      analysis::descents_from(*annotation_, *panes_.place());
  if (descents.empty() && annotation_->listing->is_only_source()) {
    return application().say("No call from this line was sampled");
  }
  if (descents.empty()) return panes_.show_instructions();
  if (descents.size() == 1) return descend(descents.front());

  constexpr size_t longest_name = 56;
  std::vector<MenuItem> items;
  for (const analysis::Descent& descent : descents) {
    const double percent =
        annotation_->columns.front().percent_of_total(descent.total, session_->style.percent_type);
    items.push_back(
        {fmt::format("{:6.2f}%  {}{}", percent, text::folded_name(descent.name, longest_name),
                     descent.inlined ? " (inlined)" : ""),
         [this, descent] { descend(descent); }});
  }
  application().open<Menu>("Descend into", std::move(items));
}

void AnnotationView::descend(const analysis::Descent& descent) {
  if (descent.inlined) return panes_.descend_into(*descent.inlined);
  open_callee(*descent.callee, std::nullopt);
}

// A jump into the middle of another function, such as its .cold part, opens there.
void AnnotationView::open_callee(analysis::FunctionRef callee, std::optional<ElfAddress> at) {
  if (at == callee.symbol->start) at.reset();
  const analysis::AnnotationRequest request{callee, request_.event, request_.filter};
  application().open<AnnotationView>(session_, request, at).wants_source_pane_ =
      panes_.is_in_source();
}

void AnnotationView::switch_pane() {
  if (!annotation_->source) {
    wants_source_pane_ = !wants_source_pane_;
  } else if (annotation_->listing->is_only_source()) {
    application().say("This function has only source");
  } else if (annotation_->has_lines()) {
    panes_.switch_focus();
  } else {
    application().warn(annotation_->source->notices.front().text);
  }
}

void AnnotationView::ask_search(int direction) {
  const auto search = [this, direction](const std::string& text) {
    if (text.empty()) return;
    sought_ = text;
    search_direction_ = direction;
    search_again();
  };
  application().open<Prompt>(direction > 0 ? "Search" : "Search backwards", search);
}

void AnnotationView::search_again() {
  if (sought_.empty()) return ask_search(1);
  if (!panes_.focused().search(sought_, search_direction_)) {
    application().warn("Not found: " + sought_);
  }
  panes_.follow();
}

void AnnotationView::step_to_function(int direction) {
  const auto rank = [session = session_, snapshot = snapshot_, request = request_] {
    return analysis::functions_by_heat(
        *snapshot, session->annotator.shown_with(*snapshot->run, request.event), request.filter);
  };
  ranking_.run(rank, [this, direction](const std::vector<analysis::SampledFunction>& functions) {
    const auto here = std::ranges::find_if(functions, [this](const analysis::SampledFunction& one) {
      return one.function.symbol == request_.function.symbol;
    });
    const size_t next = here == functions.end() ? 0 : here - functions.begin() + direction;
    if (next >= functions.size()) {
      application().say(direction > 0 ? "No cooler function has samples"
                                      : "This is the hottest function");
      return replay_typed_ahead();
    }
    change_function(functions[next].function);
    application().say(fmt::format("Function {} of {}, with {:.2f}% of the run", next + 1,
                                  functions.size(), functions[next].percent));
  });
}

void AnnotationView::next_event() {
  const auto sets = session_->annotator.column_sets(*snapshot_->run);
  if (sets.size() == 1) return application().say("There is no other event");
  const auto current =
      std::ranges::find(sets, session_->annotator.shown_with(*snapshot_->run, request_.event));
  request_.event = sets[(current - sets.begin() + 1) % sets.size()].front();
  recount();
}

void AnnotationView::write_dump() {
  const std::string path = text::dump_file_name(annotation_->listing->name);
  replace_file(path, text::annotation_dump(*annotation_, session_->style));
  application().say("Wrote " + path);
}

void AnnotationView::choose_script() {
  if (!session_->list_scripts) throw Error("this view keeps no samples", "use `hotline script`");
  SampleScripts scripts = session_->list_scripts();
  std::vector<MenuItem> items;
  for (const SampleScript& script : scripts.choices) {
    const auto start = [this, script] {
      stop_script();
      scripting_.run([script, function = request_.function,
                      stop = script_stop_.get_token()] { return script.run(function, stop); },
                     [this, label = script.label](const std::string& output) {
                       application().say({});
                       application().open<Pager>(label, output);
                     });
      application().say("Running… Leaving this function stops it");
    };
    items.push_back({script.label, start});
  }
  application().open<Menu>(std::move(scripts.title), std::move(items));
}

}  // namespace hotline::tui
