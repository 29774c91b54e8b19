#include "binary/kernel/kallsyms.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "base/string_tools.h"
#include "binary/kernel/markers.h"

namespace hotline::binary {
namespace {

constexpr u64 smallest_page = 4096;

// "ffffffffc0a01000 t ext4_map_blocks\t[ext4]"
struct KallsymsLine {
  u64 address = 0;
  char type = 0;
  std::string_view name;
  std::string_view owner;

  bool is_function() const {
    return (type == 't' || type == 'T' || type == 'w' || type == 'W') && !is_kernel_marker(name);
  }
  Binding binding() const {
    if (is_kernel_alias(name)) return Binding::weak;
    return type == 'T' ? Binding::global : type == 't' ? Binding::local : Binding::weak;
  }
};

constexpr auto hex_digit_values = [] {
  std::array<i8, 256> values{};
  values.fill(-1);
  for (i8 digit = 0; digit < 16; ++digit) {
    values["0123456789abcdef"[digit]] = values["0123456789ABCDEF"[digit]] = digit;
  }
  return values;
}();

// There are over a hundred thousand lines, and the first screen waits for them.
std::optional<KallsymsLine> parse_kallsyms_line(std::string_view text) {
  constexpr size_t most_digits = 16;
  KallsymsLine line;
  text = trim(text);
  size_t digits = 0;
  for (; digits < std::min(text.size(), most_digits); ++digits) {
    const i8 value = hex_digit_values[static_cast<u8>(text[digits])];
    if (value < 0) break;
    line.address = line.address << 4 | static_cast<u8>(value);
  }
  text.remove_prefix(digits);
  if (digits == 0 || (!text.starts_with(' ') && !text.starts_with('\t'))) return std::nullopt;
  const std::string_view type = take_word(text);
  const size_t bracket = text.ends_with(']') ? text.find('[') : std::string_view::npos;
  line.name = trim(text.substr(0, bracket));
  if (type.size() != 1 || line.name.empty() || is_assembler_label(line.name)) {
    return std::nullopt;
  }
  line.type = type.front();
  if (bracket != std::string_view::npos) {
    line.owner = text.substr(bracket + 1, text.size() - bracket - 2);
  }
  return line;
}

// `starts` holds the sorted addresses of all symbols, of every kind and owner.
void give_sizes(std::vector<SymbolCandidate>& functions, const std::vector<u64>& starts,
                bool is_module) {
  u64 last = 0;
  for (const SymbolCandidate& function : functions) {
    last = std::max(last, function.symbol.start.value);
  }
  auto next = starts.begin();
  for (SymbolCandidate& function : functions) {
    const u64 start = function.symbol.start.value;
    if (next != starts.end() && *next == start) ++next;
    const bool is_next = next != starts.begin() && next[-1] == start;
    if (!is_next) next = std::ranges::upper_bound(starts, start);
    const u64 page_end = align_down(start, smallest_page) + smallest_page;
    u64 end = next != starts.end() ? *next : page_end;
    if (is_module && start == last) end = std::min(end, page_end);
    function.symbol.size = end - start;
  }
}

}  // namespace

class Kallsyms::Parser {
 public:
  explicit Parser(Kallsyms& list) : list_(list) {
    constexpr size_t usual_lines = 200'000;
    own_functions_.reserve(usual_lines);
    starts_.reserve(usual_lines);
  }

  void add(std::string_view text) {
    const std::optional<KallsymsLine> line = parse_kallsyms_line(text);
    if (!line) return;
    if (line->address == 0) {
      list_.is_hidden_ = true;
      return;
    }
    if (starts_.empty() || starts_.back() != line->address) starts_.push_back(line->address);
    if (line->name == "_text" || line->name == "_stext") {
      list_.anchors_.emplace(line->name, line->address);
    }
    if (!line->is_function()) return;
    (line->owner.empty() ? own_functions_ : functions_[std::string(line->owner)])
        .push_back({{ElfAddress(line->address), 0, keep(line->name)}, line->binding()});
  }

  void finish() {
    // x86 has per-CPU symbols at zero even when nothing is hidden.
    list_.is_hidden_ = list_.is_hidden_ && starts_.empty();
    if (!std::ranges::is_sorted(starts_)) std::ranges::sort(starts_);
    starts_.erase(std::unique(starts_.begin(), starts_.end()), starts_.end());
    for (auto& [owner, candidates] : functions_) {
      if (candidates.empty()) continue;
      give_sizes(candidates, starts_, !owner.empty());
      list_.tables_.emplace(owner, SymbolTable(std::move(candidates)));
    }
  }

 private:
  std::string_view keep(std::string_view name) {
    constexpr size_t block_size = 512 << 10;
    if (name.size() > room_.size()) {
      room_ = list_.names_.emplace_back(std::max(block_size, name.size())).writable();
    }
    std::memcpy(room_.data(), name.data(), name.size());
    return text_of(std::exchange(room_, room_.subspan(name.size())).first(name.size()));
  }

  Kallsyms& list_;
  std::map<std::string, std::vector<SymbolCandidate>> functions_;  // By owner.
  std::vector<SymbolCandidate>& own_functions_ = functions_[""];
  std::vector<u64> starts_;
  std::span<u8> room_;
};

Kallsyms::Kallsyms(std::string_view text) : Kallsyms([&text] { return std::exchange(text, {}); }) {}

Kallsyms::Kallsyms(const std::function<std::string_view()>& next_piece) {
  Parser parser(*this);
  std::string begun;  // The line that the last piece ended in.
  for (std::string_view piece = without_byte_order_mark(next_piece()); !piece.empty();
       piece = next_piece()) {
    for (size_t end = 0; (end = piece.find('\n')) != piece.npos; piece.remove_prefix(end + 1)) {
      parser.add(begun.empty() ? piece.substr(0, end) : begun.append(piece.substr(0, end)));
      begun.clear();
    }
    begun += piece;
  }
  parser.add(begun);
  parser.finish();
}

const SymbolTable* Kallsyms::functions_of(std::string_view owner) const {
  const auto found = tables_.find(owner);
  return found == tables_.end() ? nullptr : &found->second;
}

std::optional<u64> Kallsyms::address_of_anchor(std::string_view name) const {
  const auto found = anchors_.find(name);
  return found == anchors_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace hotline::binary
