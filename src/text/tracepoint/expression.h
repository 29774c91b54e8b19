#pragma once

// A format ends with the arguments of a printf, in C, after the kernel's macros were expanded:
//
//   print fmt: "comm=%s state=%s", REC->comm, REC->state ? __print_flags(...) : "R"

#include <span>
#include <string>
#include <vector>

#include "text/tracepoint/field.h"

namespace hotline::text::tracepoint {

constexpr size_t deepest_expression = 128;

struct Expression {
  enum class Kind : u8 {
    number,
    string,
    field,
    cast,  // `number` is the size of the type, or of what it points to.
    pointer_cast,
    element,
    unary,   // `text` is the operator,
    binary,  // as it is here.
    choice,
    // The kernel's helpers. A table is flattened: key, name, key, name.
    length,
    flags,
    symbolic,
    hex,
    hex_string,
    array,
    bitmask,
  };

  Kind kind = Kind::number;
  bool is_signed = true;
  // It uses a variable of the kernel's, or a constant that the kernel left as a name.
  bool is_unknown = false;
  u16 height = 0;
  u64 number = 0;
  std::string text;
  const Field* field = nullptr;
  std::vector<Expression> operands;
};

// The comma-separated expressions in `source`, which point into `fields`. Throws Malformed for
// what cannot be evaluated outside the kernel, such as a call to one of its functions.
std::vector<Expression> parse_arguments(std::string_view source, std::span<const Field> fields,
                                        u8 long_size);

}  // namespace hotline::text::tracepoint
