#include "export/html/page.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/printable.h"
#include "base/version.h"

namespace hotline::exports {
namespace {

// page_markup, page_style and page_script.
#include "page_files.inc"

constexpr double least_page_detail = 1.0 / 256;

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

}  // namespace

std::string make_page(std::string_view title, const std::vector<Notice>& notices,
                      const std::function<Json(double detail)>& data_at) {
  Json common{{"title", printable(title)}, {"version", version()}, {"notices", Json::array()}};
  for (const Notice& notice : notices) {
    common["notices"].push_back(
        {{"text", printable(notice.text)}, {"warning", notice.severity == Severity::warning}});
  }
  for (double detail = 1;; detail /= 2) {
    Json data = data_at(detail);
    data.update(common);
    std::string page =
        fmt::format(fmt::runtime(page_markup), fmt::arg("style", page_style),
                    fmt::arg("data", json_within_markup(data)), fmt::arg("script", page_script));
    if (page.size() <= largest_page || detail <= least_page_detail) return page;
  }
}

double weight_to_exceed(std::vector<double> weights, size_t most) {
  if (weights.size() <= most) return -1;
  std::ranges::nth_element(weights, weights.begin() + most, std::greater());
  return weights[most];
}

}  // namespace hotline::exports
