#include "tui/calls/call_views.h"

#include "base/error.h"
#include "tui/calls/callers_view.h"
#include "tui/calls/flame_view.h"

namespace hotline::tui {
namespace {

using Annotate = std::function<void(const Selection&)>;

Selection selection_of_frame(analysis::SharedHotSpots spots, const analysis::NamedFrame& frame) {
  const std::optional<analysis::FunctionRef> function = analysis::function_of(frame);
  if (!function) throw Error("there is no known function there to annotate");
  return {.spots = std::move(spots), .code = frame, .function = function};
}

CallContext call_context_of(const Selection& selection, const Annotate& annotate) {
  const analysis::HotSpotQuery& query = selection.spots->query;
  if (!query.calls) throw Error("these samples have no stacks", "take them with -g");
  return {std::make_shared<CallSource>(query),
          [spots = selection.spots, annotate](const analysis::NamedFrame& frame) {
            if (annotate) annotate(selection_of_frame(spots, frame));
          }};
}

}  // namespace

void add_call_views(Application& application, BrowserSetup& setup) {
  const auto open_callers = [&application, annotate = setup.annotate](const Selection& selection) {
    CallContext context = call_context_of(selection, annotate);
    if (!selection.code) throw Error("this row is no function", "group by function, or expand it");
    application.open<CallersView>(std::move(context), *selection.code);
  };
  const auto open_flames = [&application, annotate = setup.annotate](const Selection& selection) {
    application.open<FlameView>(call_context_of(selection, annotate), selection.code);
  };
  const bool hinted = setup.query.calls.has_value();
  setup.actions.push_back({{callers_key},
                           "Show the function's callers and callees",
                           open_callers,
                           hinted ? "callers" : ""});
  setup.actions.push_back(
      {{flame_key}, "Show the flame graph", open_flames, hinted ? "flame" : ""});
}

}  // namespace hotline::tui
