#include "commands/annotation/annotation_printer.h"

#include <optional>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/flat_map.h"
#include "commands/console.h"
#include "text/annotation/annotation_json.h"
#include "text/annotation/listing_text.h"
#include "text/json_document.h"

namespace hotline::commands {
namespace {

std::string annotation_text(const analysis::Annotation& annotation, const PrintSettings& settings) {
  const std::string summary =
      settings.line_summary ? text::line_summary(annotation, settings.style) : "";
  if (settings.layout == ListingLayout::stdio2) {
    return summary + text::screen_listing(annotation, settings.style);
  }
  return summary + text::plain_listing(annotation, settings.style, settings.line_summary);
}

}  // namespace

void print_annotations(const profile::SharedSnapshot& snapshot, analysis::Annotator& annotator,
                       const std::vector<analysis::AnnotationRequest>& requests,
                       const PrintSettings& settings, Notices& notices) {
  const bool wants_source = settings.style.source || settings.line_summary;
  nlohmann::ordered_json functions = nlohmann::ordered_json::array();
  std::vector<Error> failures;
  // An object's functions mostly fail for one reason, so only its first is more than a detail.
  FlatSet<binary::ModuleId> failed_objects;
  std::vector<Notice> skipped;

  for (const analysis::AnnotationRequest& request : requests) {
    std::optional<analysis::Annotation> annotation;
    try {
      annotation = annotator.annotate(
          snapshot, request,
          wants_source ? analysis::WithSource::yes : analysis::WithSource::if_loaded);
    } catch (const Error& error) {
      failures.push_back(error);
      if (failures.size() == requests.size()) throw Error(failures.front());
      const bool is_first = failed_objects.insert(request.function.module).second;
      skipped.push_back({is_first ? Severity::warning : Severity::detail, error.message()});
      continue;
    }
    if (annotation->source) {
      for (const Notice& notice : annotation->source->notices) {
        notices.add(notice.severity, notice.text);
      }
    }
    if (settings.layout == ListingLayout::json) {
      functions.push_back(text::annotation_json(*annotation, settings.style.percent_type));
    } else {
      print(annotation_text(*annotation, settings));
    }
  }
  for (const Notice& notice : skipped) notices.add(notice.severity, notice.text);
  if (!skipped.empty()) {
    notices.add(Severity::note,
                fmt::format("skipped {} of {} functions", skipped.size(), requests.size()));
  }
  if (settings.layout != ListingLayout::json) return;
  nlohmann::ordered_json document = text::json_document(notices.list(settings.verbose));
  document["percent_type"] = settings.style.percent_type.option_name();
  document["functions"] = std::move(functions);
  print(text::json_text(document));
}

}  // namespace hotline::commands
