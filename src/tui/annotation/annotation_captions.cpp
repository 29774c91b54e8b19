#include "tui/annotation/annotation_captions.h"

#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/string_tools.h"
#include "text/annotation/listing_format.h"
#include "text/folded_name.h"
#include "tui/pager.h"

namespace hotline::tui {
namespace {

void append_caption(std::vector<Line>& lines, std::string_view text, Style style, int width,
                    size_t most_lines) {
  std::vector<std::string> wrapped = wrap(text, width);
  if (wrapped.size() > most_lines) {
    wrapped[most_lines - 1] = elide(wrapped[most_lines - 1] + " " + wrapped[most_lines], width);
    wrapped.resize(most_lines);
  }
  for (std::string& line : wrapped) lines.push_back({{std::move(line), style}});
}

std::string so_many(double count, std::string_view noun) {
  return fmt::format("{:.0f} {}{}", count, noun, std::round(count) == 1 ? "" : "s");
}

Style style_of_source_notice(const Notice& notice) {
  return notice.severity == Severity::warning ? style::warning : style::faint;
}

// Where the whole chain does not fit, the functions within it go unnamed, and then are left out.
std::string inline_chain_text(const analysis::SourceMap& source,
                              analysis::InstructionIndex instruction, bool full_paths, int width) {
  constexpr size_t longest_name = 36;
  std::vector<std::string> locations;
  std::vector<std::string> links;
  for (const analysis::PlaceIndex index : source.chain_of(instruction)) {
    const analysis::SourcePlace& place = source.places[index];
    locations.push_back(place.line.location(full_paths));
    links.push_back(fmt::format("{} {}", text::folded_name(place.scope.function, longest_name),
                                locations.back()));
  }
  const auto joined = [&] { return fmt::format("{}", fmt::join(links, " ‹ ")); };
  for (size_t index = links.size(); index-- > 1 && width_of(joined()) > width;) {
    links[index] = locations[index];
  }
  while (links.size() > 3 && width_of(joined()) > width) {
    links.erase(links.begin() + 1);
    links[1] = "…";
  }
  return joined();
}

}  // namespace

std::vector<Line> statistics_lines(const analysis::Annotation& annotation, int width) {
  const analysis::CodeListing& listing = *annotation.listing;
  const analysis::EventCosts& costs = annotation.columns.front();
  const std::string with_callees =
      costs.has_callees() ? fmt::format(", {:.0f} with callees", costs.function.total.samples) : "";
  std::string statistics =
      fmt::format("{}: {}{}", text::event_description(annotation),
                  so_many(costs.function.self.samples, "sample"), with_callees);
  if (!listing.is_only_source()) {
    statistics += fmt::format(" · {} · {}, max {} per target",
                              so_many(listing.instructions.size(), "instruction"),
                              so_many(listing.local_jumps, "jump"), listing.most_jumps_in);
  }
  std::vector<Line> lines;
  append_caption(lines, statistics, style::normal, width, 2);
  return lines;
}

std::vector<Line> origin_lines(const analysis::Annotation& annotation,
                               analysis::InstructionIndex instruction,
                               const text::ListingStyle& listing_style, int width) {
  std::vector<Line> lines;
  if (!annotation.source) return {{{"Reading source lines…", style::faint}}};
  if (annotation.has_lines()) {
    const std::string chain =
        inline_chain_text(*annotation.source, instruction, listing_style.full_paths, width);
    lines.push_back({{elide(chain, width), style::accent}});
  }
  if (listing_style.source && !annotation.source->notices.empty()) {
    const Notice& notice = annotation.source->notices.front();
    append_caption(lines, notice.text, style_of_source_notice(notice), width, 3);
  }
  return lines;
}

std::vector<Line> detail_lines(const analysis::Annotation& annotation,
                               analysis::InstructionIndex instruction, int width) {
  const text::ListingStyle raw{.raw = true};
  const text::ListingFormat format(annotation, raw);
  std::vector<Line> lines;
  const auto add = [&](std::string_view label, std::string_view text, Style style = style::strong) {
    append_paragraph(lines, {fmt::format("{:13}", label), style}, text, width);
  };
  add("Function", annotation.listing->name);
  add("Object", annotation.listing->object_path);
  if (!annotation.listing->is_only_source())
    add("Instruction", format.label(instruction) + format.text(instruction));
  if (!annotation.source) return lines;

  const analysis::SourceMap& source = *annotation.source;
  if (annotation.has_lines()) {
    std::string_view label = "From";
    for (const analysis::PlaceIndex index : source.chain_of(instruction)) {
      const analysis::SourcePlace& place = source.places[index];
      lines.emplace_back();
      add(std::exchange(label, "Inlined into"), place.scope.function);
      add("", place.line.location(true));
      add("", trim(place.line.text()));
    }
  }
  for (const Notice& notice : source.notices) {
    lines.emplace_back();
    add("Notice", notice.text, style_of_source_notice(notice));
  }
  return lines;
}

}  // namespace hotline::tui
