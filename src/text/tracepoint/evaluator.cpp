#include "text/tracepoint/evaluator.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace hotline::text::tracepoint {
namespace {

bool is_in_place(const Expression& expression) {
  return expression.kind == Expression::Kind::string ||
         (expression.kind == Expression::Kind::field &&
          expression.field->storage != Field::Storage::number);
}

template <typename Number>
u64 compare_or_divide(std::string_view operation, Number left, Number right) {
  if (operation == "<") return left < right;
  if (operation == ">") return left > right;
  if (operation == "<=") return left <= right;
  if (operation == ">=") return left >= right;
  if (right == 0) return 0;
  // The lowest number has no opposite.
  if (std::cmp_equal(right, -1)) return operation == "/" ? 0 - static_cast<u64>(left) : 0;
  return operation == "/" ? left / right : left % right;
}

}  // namespace

Evaluator::Integer Evaluator::integer_of(const Expression& expression) const {
  const std::vector<Expression>& operands = expression.operands;
  switch (expression.kind) {
    case Expression::Kind::number:
      return {expression.number, expression.is_signed};
    case Expression::Kind::field: {
      const Field& field = *expression.field;
      const Bytes bytes = payload_.bytes_of(field);
      if (field.storage != Field::Storage::number) return {!bytes.empty()};
      // As in C, what is smaller than an int becomes one.
      return {narrowed(payload_.number_in(bytes), field.size, field.is_signed),
              field.is_signed || field.size < 4};
    }
    case Expression::Kind::cast:
      return {narrowed(number_of(operands[0]), expression.number, expression.is_signed),
              expression.is_signed};
    case Expression::Kind::pointer_cast:
      return {number_of(operands[0]), false};
    case Expression::Kind::element:
      return element_of(operands[0], number_of(operands[1]));
    case Expression::Kind::unary:
      return apply_unary(expression);
    case Expression::Kind::binary:
      return apply_binary(expression);
    case Expression::Kind::choice:
      return integer_of(chosen_by(expression));
    case Expression::Kind::length:
      return {bytes_of(operands[0]).size()};
    default:
      return {};
  }
}

Evaluator::Integer Evaluator::element_of(const Expression& array, u64 index) const {
  const Field* field = array.field;
  const u64 size = field != nullptr ? field->element_size : std::clamp<u64>(array.number, 1, 8);
  const bool is_signed = field != nullptr ? field->is_signed : array.is_signed;
  const Bytes bytes = bytes_of(array);
  if (index >= bytes.size() / size) return {};
  return {narrowed(payload_.number_in(bytes.subspan(index * size, size)), size, is_signed),
          is_signed};
}

Evaluator::Integer Evaluator::apply_unary(const Expression& operation) const {
  const auto [bits, is_signed] = integer_of(operation.operands[0]);
  if (operation.text == "!") return {bits == 0};
  return {operation.text == "-" ? 0 - bits : operation.text == "~" ? ~bits : bits, is_signed};
}

Evaluator::Integer Evaluator::apply_binary(const Expression& operation) const {
  const auto [left, left_is_signed] = integer_of(operation.operands[0]);
  const auto [right, right_is_signed] = integer_of(operation.operands[1]);
  const bool is_signed = left_is_signed && right_is_signed;
  const std::string_view text = operation.text;
  if (text == "|") return {left | right, is_signed};
  if (text == "&") return {left & right, is_signed};
  if (text == "^") return {left ^ right, is_signed};
  if (text == "+") return {left + right, is_signed};
  if (text == "-") return {left - right, is_signed};
  if (text == "*") return {left * right, is_signed};
  if (text == "==") return {left == right};
  if (text == "!=") return {left != right};
  if (text == "&&") return {left != 0 && right != 0};
  if (text == "||") return {left != 0 || right != 0};
  if (text == "<<") return {right < 64 ? left << right : 0, left_is_signed};
  if (text == ">>") {
    if (right >= 64) return {};
    return {left_is_signed ? static_cast<i64>(left) >> right : left >> right, left_is_signed};
  }
  return {
      is_signed ? compare_or_divide<i64>(text, left, right) : compare_or_divide(text, left, right),
      is_signed};
}

const Expression& Evaluator::chosen_by(const Expression& choice) const {
  return choice.operands[number_of(choice.operands[0]) != 0 ? 1 : 2];
}

Bytes Evaluator::bytes_of(const Expression& expression) const {
  switch (expression.kind) {
    case Expression::Kind::string:
      return hotline::bytes_of(expression.text);
    case Expression::Kind::field:
      return payload_.bytes_of(*expression.field);
    case Expression::Kind::choice:
      return bytes_of(chosen_by(expression));
    case Expression::Kind::unary:
    case Expression::Kind::cast:
    case Expression::Kind::pointer_cast:
      return bytes_of(expression.operands[0]);
    default:
      return {};
  }
}

void Evaluator::append_text(const Expression& expression, std::string& text) const {
  if (text.size() >= longest_text) return;
  const std::vector<Expression>& operands = expression.operands;
  switch (expression.kind) {
    case Expression::Kind::choice:
      return append_text(chosen_by(expression), text);
    case Expression::Kind::pointer_cast:
      return append_text(operands[0], text);
    case Expression::Kind::flags:
      return append_flags(expression, text);
    case Expression::Kind::symbolic:
      return append_symbol(expression, text);
    case Expression::Kind::array:
      return append_array(expression, text);
    case Expression::Kind::bitmask:
      return append_bitmask(bytes_of(operands[0]), text);
    case Expression::Kind::hex:
    case Expression::Kind::hex_string:
      text +=
          fmt::format("{:02x}", fmt::join(clipped(bytes_of(operands[0]), 0, number_of(operands[1])),
                                          expression.kind == Expression::Kind::hex ? " " : ""));
      return;
    default:
      break;
  }
  if (is_in_place(expression)) {
    const std::string_view whole = text_of(bytes_of(expression));
    text += whole.substr(0, whole.find('\0'));
    return;
  }
  const u64 address = number_of(expression);
  const auto known = names_.strings.find(address);
  text += known != names_.strings.end() ? std::string(known->second) : fmt::format("{:x}", address);
}

// A key of zero names the absence of all flags.
void Evaluator::append_flags(const Expression& call, std::string& text) const {
  const std::vector<Expression>& operands = call.operands;
  const u64 all = number_of(operands[0]);
  u64 rest = all;
  const auto separate = [&] {
    if (rest != all && text.size() < longest_text) text += operands[1].text;
  };
  for (size_t entry = 2; entry < operands.size(); entry += 2) {
    const u64 mask = number_of(operands[entry]);
    if (mask == 0 ? all != 0 : (rest & mask) != mask) continue;
    separate();
    text += operands[entry + 1].text;
    rest &= ~mask;
    if (rest == 0) return;
  }
  if (rest == 0) return;
  separate();
  text += fmt::format("{:#x}", rest);
}

void Evaluator::append_symbol(const Expression& call, std::string& text) const {
  const u64 value = number_of(call.operands[0]);
  for (size_t entry = 1; entry < call.operands.size(); entry += 2) {
    if (number_of(call.operands[entry]) != value) continue;
    text += call.operands[entry + 1].text;
    return;
  }
  text += fmt::format("{:#x}", value);
}

void Evaluator::append_array(const Expression& call, std::string& text) const {
  const Bytes bytes = bytes_of(call.operands[0]);
  const u64 size = std::clamp<u64>(number_of(call.operands[2]), 1, sizeof(u64));
  const u64 count = std::min(number_of(call.operands[1]), bytes.size() / size);
  for (u64 index = 0; index < count; ++index) {
    text += fmt::format("{}{}", index > 0 ? " " : "",
                        payload_.number_in(bytes.subspan(index * size, size)));
  }
}

// The highest bits first, in groups of 32.
void Evaluator::append_bitmask(Bytes mask, std::string& text) const {
  for (size_t left = mask.size(); left-- > 0;) {
    text += fmt::format("{:02x}", mask[payload_.big_endian ? mask.size() - 1 - left : left]);
    if (left > 0 && left % 4 == 0) text += ',';
  }
}

}  // namespace hotline::text::tracepoint
