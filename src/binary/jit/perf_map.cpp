#include "binary/jit/perf_map.h"

#include <fmt/format.h>

#include "base/string_tools.h"

namespace hotline::binary {

std::vector<SharedJitCode> parse_perf_map(std::string_view text, size_t most) {
  std::vector<SharedJitCode> pieces;
  for (text = without_byte_order_mark(text); !text.empty() && pieces.size() < most;) {
    std::string_view line = take_line(text);
    const std::optional<u64> start = parse_hex(take_word(line));
    const std::optional<u64> size = parse_hex(take_word(line));
    const std::string_view name = trim(line);
    if (start && size && !name.empty()) {
      pieces.push_back(std::make_shared<JitCode>(*start, *size, name));
    }
  }
  return pieces;
}

std::string format_perf_map(std::span<const SharedJitCode> pieces) {
  std::string text;
  for (const SharedJitCode& code : pieces) {
    text += fmt::format("{:x} {:x} {}\n", code->start(), code->symbol.size, code->name);
  }
  return text;
}

}  // namespace hotline::binary
