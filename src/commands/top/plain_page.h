#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analysis/annotation/annotator.h"
#include "commands/top/front_end.h"
#include "commands/top/plain_settings.h"
#include "text/annotation/listing_style.h"

namespace hotline::commands {

// Lays out one refresh of `top --stdio`: the header, the table, and perhaps an annotation.
class PlainPage {
 public:
  PlainPage(const TopSetup& setup, analysis::Annotator& annotator, text::ListingStyle listing_style)
      : setup_(setup), annotator_(annotator), listing_style_(listing_style) {}

  // Analyses the snapshot. The others describe the last one given.
  void load(const profile::SharedSnapshot& snapshot, const PlainSettings& settings);

  // It has samples now. `name` may leave out the namespaces and classes before it.
  bool is_active(std::string_view name) const { return active_function(name).has_value(); }

  // `remarks` are printable lines for beneath the header.
  std::string text(const PlainSettings& settings, const std::string& remarks);

 private:
  std::optional<analysis::FunctionRef> active_function(std::string_view name) const;
  std::string header(const std::string& remarks) const;
  std::string table(const PlainSettings& settings, size_t most_rows) const;
  std::string annotation(const PlainSettings& settings, std::optional<size_t> most_lines);

  const TopSetup& setup_;
  analysis::Annotator& annotator_;
  text::ListingStyle listing_style_;
  analysis::HotSpotFinder finder_;
  analysis::SharedHotSpots spots_;
};

}  // namespace hotline::commands
