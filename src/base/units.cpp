#include "base/units.h"

#include <cmath>
#include <initializer_list>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "base/error.h"
#include "base/string_tools.h"

namespace hotline {
namespace {

using UnitTable = std::initializer_list<std::pair<std::string_view, u64>>;

std::optional<u64> parse_quantity(std::string_view text, UnitTable units) {
  const size_t digits = text.find_last_of("0123456789.") + 1;
  const double number = parse_number<double>(text.substr(0, digits)).value_or(0);
  for (const auto& [name, scale] : units) {
    const double quantity = number * static_cast<double>(scale);
    if (name == trim(text.substr(digits)) && quantity >= 1 && quantity < 1e18) {
      return std::llround(quantity);
    }
  }
  return std::nullopt;
}

}  // namespace

u64 parse_duration(std::string_view text, u64 bare_unit) {
  const std::optional<u64> nanoseconds = parse_quantity(text, {{"", bare_unit},
                                                               {"ns", 1},
                                                               {"us", 1000},
                                                               {"ms", one_millisecond},
                                                               {"s", one_second},
                                                               {"m", 60 * one_second},
                                                               {"h", 3600 * one_second},
                                                               {"d", 86400 * one_second}});
  if (nanoseconds) return *nanoseconds;
  throw Error(fmt::format("'{}' is no length of time", text), "give one such as 10ms, 1s or 5m");
}

u64 parse_byte_size(std::string_view text, u64 bare_unit) {
  const std::optional<u64> bytes = parse_quantity(lower_case(text), {{"", bare_unit},
                                                                     {"b", 1},
                                                                     {"k", 1 << 10},
                                                                     {"kb", 1 << 10},
                                                                     {"m", 1 << 20},
                                                                     {"mb", 1 << 20},
                                                                     {"g", 1 << 30},
                                                                     {"gb", 1 << 30}});
  if (bytes) return *bytes;
  throw Error(fmt::format("'{}' is no size", text), "give one such as 512K, 100M or 2G");
}

std::string byte_size_text(u64 bytes) {
  return bytes < 1'000'000 ? fmt::format("{:.0f} KB", bytes / 1e3)
                           : fmt::format("{:.1f} MB", bytes / 1e6);
}

std::string counted(u64 count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace hotline
