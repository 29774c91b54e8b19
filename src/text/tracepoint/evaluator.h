#pragma once

#include <functional>
#include <map>
#include <string>

#include "text/tracepoint/expression.h"

namespace hotline::text::tracepoint {

// Nothing is added to a sample's text once it is this long.
constexpr size_t longest_text = 64 << 10;

// What the addresses in a payload stand for.
struct KernelNames {
  struct Function {
    std::string_view name;  // Empty if there is none.
    u64 offset = 0;
  };
  std::function<Function(u64 address)> function_at;
  std::map<u64, std::string_view> strings;
};

// Gives expressions their values for one sample. It never fails: what would be undefined in C,
// such as a division by zero or an index out of bounds, is zero.
class Evaluator {
 public:
  Evaluator(Payload payload, const KernelNames& names) : payload_(payload), names_(names) {}

  u64 number_of(const Expression& expression) const { return integer_of(expression).bits; }
  // What it points to, if that is in the payload or the format.
  Bytes bytes_of(const Expression& expression) const;
  // As %s prints it.
  void append_text(const Expression& expression, std::string& text) const;

 private:
  struct Integer {
    u64 bits = 0;
    bool is_signed = true;
  };

  Integer integer_of(const Expression& expression) const;
  Integer element_of(const Expression& array, u64 index) const;
  Integer apply_unary(const Expression& operation) const;
  Integer apply_binary(const Expression& operation) const;
  const Expression& chosen_by(const Expression& choice) const;
  void append_flags(const Expression& call, std::string& text) const;
  void append_symbol(const Expression& call, std::string& text) const;
  void append_array(const Expression& call, std::string& text) const;
  void append_bitmask(Bytes mask, std::string& text) const;

  Payload payload_;
  const KernelNames& names_;
};

}  // namespace hotline::text::tracepoint
