#pragma once

#include <memory>
#include <optional>
#include <string>

#include "analysis/annotation/annotator.h"
#include "commands/top/front_end.h"
#include "commands/top/plain_keys.h"
#include "text/annotation/listing_style.h"

namespace hotline::commands {

// All that one page of `top --stdio` shows.
struct PlainPage {
  PlainSettings settings;
  analysis::SharedHotSpots spots;
  // The symbol to annotate has samples now. Its name may leave out namespaces and classes.
  bool is_symbol_active = false;
  std::optional<analysis::Annotation> annotation;
  std::string annotation_failure;
};

// Does the slow part of a page. It owns all that it uses, so that it can run in the background,
// one call at a time.
class PlainPageAnalyser {
 public:
  PlainPageAnalyser(analysis::HotSpotQuery query, std::shared_ptr<analysis::Annotator> annotator)
      : query_(std::move(query)), annotator_(std::move(annotator)) {}

  PlainPage analyse(const profile::SharedSnapshot& snapshot, const PlainSettings& settings);

 private:
  analysis::HotSpotQuery query_;
  std::shared_ptr<analysis::Annotator> annotator_;
  analysis::HotSpotFinder finder_;
};

// The header, the table and perhaps an annotation, cut to fit the terminal. `remarks` are printable
// lines for beneath the header.
std::string plain_page_text(const PlainPage& page, const TopSetup& setup,
                            const text::ListingStyle& listing_style, const std::string& remarks);

}  // namespace hotline::commands
