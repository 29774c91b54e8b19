#include "base/string_tools.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <set>

namespace hotline {
namespace {

constexpr u32 most_cpus = 65536;

// A lambda, so that algorithms inline it.
constexpr auto is_blank = [](char letter) {
  return letter == ' ' || (letter >= '\t' && letter <= '\r');
};

bool same_letter(unsigned char left, unsigned char right) {
  return std::tolower(left) == std::tolower(right);
}

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t column = 1; column <= to.size(); ++column) {
      const size_t by_replacing = diagonal + (same_letter(letter, to[column - 1]) ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({by_replacing, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    const std::string_view piece = trim(text.substr(start, end - start));
    if (!piece.empty()) pieces.push_back(piece);
    start = end + 1;
  }
  return pieces;
}

std::string_view take_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

std::string_view take_word(std::string_view& text) {
  const auto* start = std::find_if_not(text.begin(), text.end(), is_blank);
  const auto* end = std::find_if(start, text.end(), is_blank);
  text = {std::find_if_not(end, text.end(), is_blank), text.end()};
  return {start, end};
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::optional<u64> parse_hex(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  u64 number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, 16);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

std::optional<std::vector<u32>> parse_cpu_list(std::string_view text) {
  std::set<u32> cpus;
  for (const std::string_view range : split(text, ',')) {
    const size_t dash = range.find('-');
    const auto first = parse_number<u32>(range.substr(0, dash));
    const auto last = parse_number<u32>(range.substr(dash + 1));
    if (!first || !last || *first > *last || *last >= most_cpus) return std::nullopt;
    for (u32 cpu = *first; cpu <= *last; ++cpu) cpus.insert(cpu);
  }
  return std::vector<u32>(cpus.begin(), cpus.end());
}

std::vector<std::string> nearest_names(std::string_view name,
                                       std::span<const std::string> candidates, size_t most) {
  const size_t tolerance = std::max<size_t>(2, name.size() / 3);
  std::set<std::pair<size_t, std::string_view>> ranked;
  for (const std::string& candidate : candidates) {
    const size_t length_gap =
        std::max(name.size(), candidate.size()) - std::min(name.size(), candidate.size());
    if (name.size() > 2 && candidate.find(name) != std::string::npos) {
      ranked.emplace(length_gap, candidate);
    } else if (length_gap <= tolerance) {
      const size_t distance = edit_distance(name, candidate);
      if (distance <= tolerance && distance < name.size()) ranked.emplace(distance, candidate);
    }
  }
  std::vector<std::string> nearest;
  for (const auto& [distance, candidate] : ranked) {
    if (nearest.size() < most) nearest.emplace_back(candidate);
  }
  return nearest;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return lower;
}

std::string_view field_of(std::string_view text, std::string_view key) {
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    const size_t colon = line.find(':');
    if (colon != std::string_view::npos && trim(line.substr(0, colon)) == key) {
      return trim(line.substr(colon + 1));
    }
  }
  return {};
}

}  // namespace hotline
