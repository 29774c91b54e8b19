#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "analysis/annotation/annotator.h"
#include "text/annotation/listing_style.h"

namespace hotline::tui {

struct SampleScript {
  std::string label;
  // Returns the text to show. It runs in the background, so it must own all that it uses.
  std::function<std::string(analysis::FunctionRef, std::stop_token)> run;
};

struct SampleScripts {
  std::string title;
  std::vector<SampleScript> choices;
};

// What all the annotation views of one run share, so that a function opens at once the second time,
// and as the last one was left. Only the annotator is used off the screen's thread.
struct AnnotationSession {
  AnnotationSession(analysis::AnnotatorOptions options, text::ListingStyle first_style)
      : annotator(std::move(options)), style(first_style) {}

  analysis::Annotator annotator;
  text::ListingStyle style;
  bool jump_arrows = true;
  bool side_by_side = true;                     // Where there is room.
  std::function<SampleScripts()> list_scripts;  // Empty if samples cannot be had again.
};

}  // namespace hotline::tui
