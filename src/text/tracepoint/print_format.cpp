#include "text/tracepoint/print_format.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.h"
#include "base/string_tools.h"
#include "text/tracepoint/pointer_text.h"

namespace hotline::text::tracepoint {
namespace {

constexpr int widest_conversion = 1024;

int bounded_width(u64 width) {
  return std::clamp(static_cast<int>(width), -widest_conversion, widest_conversion);
}

std::string integer_text(const std::string& flags, int width, int precision, char conversion,
                         long long value) {
  std::array<char, widest_conversion + 32> text;
  const std::string format = "%" + flags + "*.*ll" + conversion;
  std::snprintf(text.data(), text.size(), format.c_str(), width, precision, value);
  return text.data();
}

std::string address_text(std::string_view letters, u64 address, const KernelNames& names) {
  if (letters.find_first_of("sSfFB") == 0) {
    const auto [name, offset] = names.function_at(address);
    const bool bare = letters.front() == 's' || letters.front() == 'f';
    if (!name.empty()) return bare ? std::string(name) : fmt::format("{}+{:#x}", name, offset);
    return fmt::format("{:#x}", address);
  }
  return address == 0 ? "(nil)" : fmt::format("{:#x}", address);
}

std::string field_text(const Field& field, const Payload& payload) {
  const Bytes bytes = payload.bytes_of(field);
  if (field.storage != Field::Storage::number) {
    const std::string_view text = text_of(bytes).substr(0, text_of(bytes).find('\0'));
    const bool is_text =
        field.type.find("char") != std::string_view::npos &&
        std::ranges::all_of(text, [](char letter) { return std::isprint(u8(letter)) != 0; });
    return is_text ? std::string(text) : fmt::format("ARRAY[{:02x}]", fmt::join(bytes, ", "));
  }
  const u64 value = narrowed(payload.number_in(bytes), field.size, field.is_signed);
  if (field.is_signed) return fmt::to_string(static_cast<i64>(value));
  const bool may_be_address = field.type.ends_with('*') || field.type.ends_with("long");
  return may_be_address ? fmt::format("{:#x}", value) : fmt::to_string(value);
}

}  // namespace

// Takes a printf format apart, and gives each conversion its arguments. Throws Malformed.
class PrintFormat::PieceReader {
 public:
  PieceReader(std::vector<Expression> arguments, u8 long_size)
      : arguments_(std::move(arguments)), long_size_(long_size) {}

  std::vector<Piece> read() {
    const Expression format = next_argument();
    std::vector<Piece> pieces(1);
    for (rest_ = format.text; !rest_.empty();) {
      if (rest_.starts_with("%%") || !rest_.starts_with('%')) {
        pieces.back().text += rest_.front();
        rest_.remove_prefix(rest_.starts_with('%') ? 2 : 1);
      } else {
        rest_.remove_prefix(1);
        read_conversion(pieces.back());
        pieces.emplace_back();
      }
    }
    return pieces;
  }

 private:
  Expression next_argument() {
    if (used_ == arguments_.size()) throw Malformed("a print format lacks an argument");
    return std::move(arguments_[used_++]);
  }

  std::string_view take_any_of(std::string_view letters, size_t most = std::string_view::npos) {
    const std::string_view taken =
        rest_.substr(0, std::min(most, rest_.find_first_not_of(letters)));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  Expression take_count() {
    if (!take_any_of("*", 1).empty()) return next_argument();
    return {.number = parse_number<u16>(take_any_of("0123456789")).value_or(0)};
  }

  void read_conversion(Piece& piece) {
    piece.flags = take_any_of("-+ #0", 5);
    piece.width = take_count();
    if (!take_any_of(".", 1).empty()) piece.precision = take_count();
    const std::string_view length = take_any_of("hlLzZt", 2);
    if (!length.empty()) {
      piece.size = length == "hh"                    ? 1
                   : length == "h"                   ? 2
                   : length == "ll" || length == "L" ? 8
                                                     : long_size_;
    }
    const std::string_view conversion = take_any_of("diuxXocsp", 1);
    if (conversion.empty()) throw Malformed("a print format has an unknown conversion");
    piece.conversion = conversion.front();
    while (piece.conversion == 'p' && !rest_.empty() && std::isalnum(u8(rest_.front())) != 0) {
      piece.pointer_letters += take_any_of(rest_.substr(0, 1));
    }
    piece.argument = next_argument();
  }

  std::vector<Expression> arguments_;
  u8 long_size_;
  size_t used_ = 0;
  std::string_view rest_;
};

PrintFormat::PrintFormat(std::string_view text, u8 long_size) {
  if (text.size() > largest) return;
  fields_ = read_fields(text, long_size);
  constexpr std::string_view label = "\nprint fmt:";
  const size_t start = text.find(label);
  if (start == std::string_view::npos) return;
  try {
    const std::string_view source = text.substr(start + label.size());
    pieces_ = PieceReader(parse_arguments(source, fields_, long_size), long_size).read();
  } catch (const Malformed&) {
    pieces_.clear();
  }
}

std::string PrintFormat::print(const Payload& payload, const KernelNames& names) const {
  if (pieces_.empty()) return list_fields(payload);
  std::string text;
  for (const Piece& piece : pieces_) {
    if (text.size() >= longest_text) break;
    text += piece.text;
    if (piece.conversion != 0) text += convert(piece, payload, names);
  }
  text.resize(std::min(text.size(), longest_text));
  return text;
}

std::string PrintFormat::convert(const Piece& piece, const Payload& payload,
                                 const KernelNames& names) {
  if (piece.argument.is_unknown) return "?";
  const Evaluator evaluator(payload, names);
  const int width = bounded_width(evaluator.number_of(piece.width));
  const int precision =
      piece.precision ? static_cast<int>(evaluator.number_of(*piece.precision)) : -1;
  const u64 value = evaluator.number_of(piece.argument);
  std::string text;
  if (piece.conversion == 's') {
    evaluator.append_text(piece.argument, text);
    if (precision >= 0) text.resize(std::min<size_t>(text.size(), precision));
  } else if (piece.conversion == 'c') {
    text = static_cast<char>(value);
  } else if (piece.conversion == 'p') {
    const Bytes pointee = evaluator.bytes_of(piece.argument);
    // Here the width says how many bytes there are.
    if (piece.pointer_letters.starts_with('h')) {
      return *pointee_text(piece.pointer_letters, {clipped(pointee, 0, std::max(width, 0))});
    }
    const auto described = pointee_text(piece.pointer_letters, {pointee, payload.big_endian});
    text = described ? *described : address_text(piece.pointer_letters, value, names);
  } else {
    const bool is_signed = piece.conversion == 'd' || piece.conversion == 'i';
    return integer_text(piece.flags, width, bounded_width(precision), piece.conversion,
                        static_cast<long long>(narrowed(value, piece.size, is_signed)));
  }
  const size_t padding = std::max<size_t>(std::abs(width), text.size()) - text.size();
  const bool pads_after = width < 0 || piece.flags.find('-') != std::string::npos;
  return text.insert(pads_after ? text.size() : 0, padding, ' ');
}

std::string PrintFormat::list_fields(const Payload& payload) const {
  std::string text = "[FAILED TO PARSE]";
  for (const Field& field : fields_) {
    if (text.size() >= longest_text || field.name.starts_with("common_")) continue;
    text += fmt::format(" {}={}", field.name, field_text(field, payload));
  }
  text.resize(std::min(text.size(), longest_text));
  return text;
}

}  // namespace hotline::text::tracepoint
