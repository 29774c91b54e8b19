#include "text/json_document.h"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

namespace hotline::text {
namespace {

const char* severity_word(Severity severity) {
  if (severity == Severity::warning) return "warning";
  return severity == Severity::note ? "note" : "detail";
}

}  // namespace

nlohmann::ordered_json json_document(const std::vector<Notice>& notices) {
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const Notice& notice : notices) {
    list.push_back({{"severity", severity_word(notice.severity)}, {"text", notice.text}});
  }
  return {{"version", 1}, {"notices", list}};
}

u64 whole_count(double count) { return static_cast<u64>(std::min(std::round(count), 0x1p63)); }

std::string json_text(const nlohmann::ordered_json& document) {
  return document.dump(2, ' ', true, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}

}  // namespace hotline::text
