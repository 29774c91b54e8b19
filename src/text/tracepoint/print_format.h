#pragma once

#include <optional>
#include <string>
#include <vector>

#include "text/tracepoint/evaluator.h"

namespace hotline::text::tracepoint {

// A tracepoint's `format` file, which is a little program that comes with the recording. So it is
// evaluated here, within bounds. libtraceevent trusts it: "%d", REC->a / 0 kills the process.
class PrintFormat {
 public:
  // The longest of Linux's own is about 15 kB.
  static constexpr size_t largest = 64 << 10;

  // `text` must outlive it. Any text will do.
  PrintFormat(std::string_view text, u8 long_size);
  PrintFormat(const PrintFormat&) = delete;
  PrintFormat& operator=(const PrintFormat&) = delete;

  // Raw. A value that only the kernel knows is "?". Where the format cannot be evaluated at all, it
  // lists the fields, as perf does.
  std::string print(const Payload& payload, const KernelNames& names) const;

 private:
  // Some plain text, and the conversion that follows it.
  struct Piece {
    std::string text;
    char conversion = 0;  // None after the last text.
    std::string flags;
    Expression width;
    std::optional<Expression> precision;
    u8 size = 4;
    std::string pointer_letters;
    Expression argument;
  };
  class PieceReader;

  std::string list_fields(const Payload& payload) const;
  static std::string convert(const Piece& piece, const Payload& payload, const KernelNames& names);

  std::vector<Field> fields_;
  std::vector<Piece> pieces_;  // Empty if it cannot be evaluated.
};

}  // namespace hotline::text::tracepoint
