// The keys of an AnnotationView, in the order that its help lists them.

#include "base/error.h"
#include "tui/annotation/annotation_captions.h"
#include "tui/annotation/annotation_view.h"
#include "tui/application.h"
#include "tui/attribution_keys.h"
#include "tui/pager.h"

namespace hotline::tui {
namespace {

template <typename Enum>
void cycle_through_three(Enum& value) {
  value = static_cast<Enum>((static_cast<int>(value) + 1) % 3);
}

}  // namespace

void AnnotationView::bind_navigation() {
  const auto move = [this](auto step) {
    return [this, step] {
      step(panes_.focused().cursor());
      panes_.follow();
    };
  };
  bind({key::up}, "Previous row", move([](ListCursor& cursor) { cursor.move(-1); }));
  bind({key::down}, "Next row", move([](ListCursor& cursor) { cursor.move(1); }));
  bind({key::page_up}, "Previous page", move([](ListCursor& cursor) { cursor.move_pages(-1); }));
  bind({key::page_down, key::space}, "Next page",
       move([](ListCursor& cursor) { cursor.move_pages(1); }));
  bind({key::home}, "First row", move([](ListCursor& cursor) { cursor.select(0); }));
  bind({key::end}, "Last row", move([](ListCursor& cursor) { cursor.select(cursor.size()); }));
  bind({key::click}, "Select the row", move([this](ListCursor& cursor) {
         cursor.select(cursor.row_at(application().pointer()).value_or(cursor.index()));
       }));

  const auto by_heat = [this](int direction) {
    return [this, direction] {
      CodePane& pane = panes_.focused();
      if (!(direction == 0 ? pane.go_to_hottest() : pane.step_by_heat(direction))) {
        application().say("No line has samples");
      }
      panes_.follow();
    };
  };
  bind(
      {key::enter, key::right}, "Follow a jump, open a callee, or descend into inlined code",
      [this] { enter(); }, "follow");
  bind({'H'}, "Hottest line", by_heat(0), "hottest");
  bind({key::tab}, "Next line by heat", by_heat(1), "next hot");
  bind({key::back_tab}, "Previous line by heat", by_heat(-1));
  bind(
      {'v'}, "Switch between the source view and the assembly", [this] { switch_pane(); },
      "source/assembly");
  bind({'/'}, "Search", [this] { ask_search(1); }, "search");
  bind({'?'}, "Search backwards", [this] { ask_search(-1); });
  bind({'n'}, "Search again", [this] { search_again(); });
  bind({'>'}, "Next function by heat", [this] { step_to_function(1); });
  bind({'<'}, "Previous function by heat", [this] { step_to_function(-1); });
}

void AnnotationView::bind_listing_style() {
  text::ListingStyle& listing = session_->style;
  const auto toggle = [](bool& setting) { return [&setting] { setting = !setting; }; };
  bind({'s'}, "Source with the assembly", toggle(listing.source));
  bind({'V'}, "Source beside the assembly, or between its lines", [this] {
    if (!panes_.has_room_for_both()) {
      throw Error("side by side needs 150 columns", "widen the terminal");
    }
    session_->side_by_side = !session_->side_by_side;
  });
  bind({'k'}, "Line numbers", toggle(listing.line_numbers));
  bind({'l'}, "Full source locations", toggle(listing.full_paths));
  bind({'O'}, "Offsets on jump targets, on calls too, or on all",
       [&listing] { cycle_through_three(listing.offsets); });
  bind({'f'}, "Full addresses in place of offsets", toggle(listing.full_addresses));
  bind({'j'}, "The selected jump's arrow", toggle(session_->jump_arrows));
  bind({'J'}, "The number of jumps into each target", toggle(listing.jump_counts));
  bind({'o'}, "Raw text and bytes", [&listing] { listing.bytes = listing.raw = !listing.raw; });
  bind({'t'}, "Percent, period or samples", [&listing] { cycle_through_three(listing.unit); });
  bind({'p'}, "Percent of the function (local) or of the run (global)",
       toggle(listing.percent_type.global));
  bind({'b'}, "Percent of periods or of hits", toggle(listing.percent_type.hits));
  bind({'c'}, "Least and most cycles of each block", [this, &listing] {
    if (!annotation_->timing) {
      throw Error("this function has no branch records with cycles",
                  "record with -b, on a CPU that counts them");
    }
    listing.cycle_range = !listing.cycle_range;
  });
}

void AnnotationView::bind_actions() {
  bind({'e'}, "Next event", [this] { next_event(); });
  bind(as_sampled_binding(application()));
  bind({'i'}, "The whole inline chain, names and notices", [this] {
    application().open<Pager>("Instruction",
                              [annotation = annotation_, at = panes_.instruction()](int width) {
                                return detail_lines(*annotation, at, width);
                              });
  });
  bind({'r'}, "Run a script on this function's samples", [this] { choose_script(); });
  bind({'P'}, "Write the listing to SYMBOL.annotation", [this] { write_dump(); });
}

}  // namespace hotline::tui
