#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/integers.h"

namespace hotline {

std::string_view trim(std::string_view text);

// The trimmed pieces between separators. Empty ones are left out.
std::vector<std::string_view> split(std::string_view text, char separator);

// Removes the first line from `text`, and returns it without its LF or CRLF.
std::string_view take_line(std::string_view& text);

// Removes the first word from `text`, and the blanks on both sides of it.
std::string_view take_word(std::string_view& text);

// `text` without the byte order mark that some editors put first.
std::string_view without_byte_order_mark(std::string_view text);

// All of `text` as a decimal number.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

// All of `text` as a hexadecimal number, in either case, with or without 0x.
std::optional<u64> parse_hex(std::string_view text);

// A list of ranges as the kernel and perf write CPUs: "0-3,8". Sorted, without repeats.
std::optional<std::vector<u32>> parse_cpu_list(std::string_view text);

// The candidates that `name` may be a misspelling or a part of, nearest first.
std::vector<std::string> nearest_names(std::string_view name,
                                       std::span<const std::string> candidates, size_t most = 3);

// Only ASCII letters change.
std::string lower_case(std::string_view text);

// The value in the first "key: value" line, as /proc/PID/status and /proc/cpuinfo have them.
std::string_view field_of(std::string_view text, std::string_view key);

}  // namespace hotline
