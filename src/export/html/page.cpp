#include "export/html/page.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/printable.h"
#include "base/version.h"
#include "export/redaction.h"
#include "text/folded_name.h"

namespace hotline::exports {
namespace {

// page_markup, page_style and page_script.
#include "page_files.inc"

// So many boxes nearly fill a page by themselves, and are what a browser draws without a pause.
constexpr size_t most_flame_boxes = 1'500'000;
// Flame graphs are most of a large page, so they shrink to this before anything else does.
constexpr size_t boxes_when_tables_shrink = 50'000;
constexpr double least_table_detail = 1.0 / 256;

// Within a script element only '<' can start markup, and in JSON it is found only within strings.
std::string json_within_markup(const Json& data) {
  std::string text;
  for (const char byte : data.dump()) {
    if (byte == '<') {
      text += "\\u003c";
    } else {
      text += byte;
    }
  }
  return text;
}

struct PageStrings {
  std::vector<std::string*> paths;
  std::vector<std::string*> texts;

  void collect(Json& value, std::string_view key = {}) {
    if (value.is_string() && key != "source" && !key.starts_with("packed")) {
      (key == "path" ? paths : texts).push_back(value.get_ptr<std::string*>());
    } else if (value.is_object()) {
      for (auto& [name, member] : value.get_ref<Json::object_t&>()) collect(member, name);
    } else if (value.is_array()) {
      for (Json& element : value) collect(element);
    }
  }
};

// Only once they are redacted, since a path that is cut short may end in a user's name.
void add_brief_names(Json& names) {
  constexpr size_t longest_brief = 64;
  for (Json& name : names) {
    const std::string brief = text::folded_name(name["text"].get<std::string>(), longest_brief);
    if (name["text"] != brief) name["brief"] = brief;
  }
}

std::string finished_page(Json data, bool is_redacted) {
  if (is_redacted) {
    PageStrings strings;
    strings.collect(data);
    redact(strings.paths, strings.texts);
  }
  add_brief_names(data["names"]);
  return fmt::format(fmt::runtime(page_markup), fmt::arg("style", page_style),
                     fmt::arg("data", json_within_markup(data)), fmt::arg("script", page_script));
}

}  // namespace

std::string make_page(const PageFrame& frame, const std::function<Json(PageDetail)>& data_at) {
  Json common{
      {"title", printable(frame.title)}, {"version", version()}, {"notices", Json::array()}};
  for (const Notice& notice : frame.notices) {
    common["notices"].push_back(
        {{"text", printable(notice.text)}, {"warning", notice.severity == Severity::warning}});
  }
  for (PageDetail detail{std::min(frame.boxes, most_flame_boxes)};;) {
    Json data = data_at(detail);
    data.update(common);
    // Finishing takes long where names are many, so it is not spent on data that cannot fit.
    const bool is_last = detail.tables <= least_table_detail;
    size_t size = data.dump().size();
    if (size <= largest_page || is_last) {
      std::string page = finished_page(std::move(data), frame.redact);
      if (page.size() <= largest_page || is_last) return page;
      size = page.size();
    }
    // Not all of a page shrinks in proportion, so aim well under the limit.
    const double part = 0.75 * largest_page / static_cast<double>(size);
    if (detail.boxes <= boxes_when_tables_shrink) detail.tables *= part;
    detail.boxes = part_of(detail.boxes, part);
  }
}

}  // namespace hotline::exports
