#include "text/tracepoint/expression.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <utility>

#include "base/error.h"
#include "base/string_tools.h"

namespace hotline::text::tracepoint {
namespace {

using Kind = Expression::Kind;

struct BinaryOperator {
  std::string_view spelling;
  int precedence;
};
// Each comes before those that it starts with.
constexpr auto binary_operators = std::to_array<BinaryOperator>({{"||", 1},
                                                                 {"&&", 2},
                                                                 {"==", 6},
                                                                 {"!=", 6},
                                                                 {"<=", 7},
                                                                 {">=", 7},
                                                                 {"<<", 8},
                                                                 {">>", 8},
                                                                 {"|", 3},
                                                                 {"^", 4},
                                                                 {"&", 5},
                                                                 {"<", 7},
                                                                 {">", 7},
                                                                 {"+", 9},
                                                                 {"-", 9},
                                                                 {"*", 10},
                                                                 {"/", 10},
                                                                 {"%", 10}});

struct KernelHelper {
  std::string_view name;
  Kind kind;
  size_t least_operands;
};
constexpr auto kernel_helpers = std::to_array<KernelHelper>({
    {"__print_flags", Kind::flags, 2},
    {"__print_flags_u64", Kind::flags, 2},
    {"__print_symbolic", Kind::symbolic, 1},
    {"__print_symbolic_u64", Kind::symbolic, 1},
    {"__print_hex", Kind::hex, 2},
    {"__print_hex_str", Kind::hex_string, 2},
    {"__print_array", Kind::array, 3},
    {"__builtin_expect", Kind::cast, 1},
});

bool is_name_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

[[noreturn]] void refuse_expression() { throw Malformed("a print format cannot be evaluated"); }

// Recursive descent, straight from the text. Blanks are skipped after each token.
class ArgumentParser {
 public:
  ArgumentParser(std::string_view source, std::span<const Field> fields, u8 long_size)
      : rest_(trim(source)), fields_(fields), long_size_(long_size) {}

  std::vector<Expression> parse() {
    std::vector<Expression> arguments;
    do arguments.push_back(choice());
    while (accept(","));
    if (!rest_.empty()) refuse_expression();
    return arguments;
  }

 private:
  std::string_view take(size_t size) {
    const std::string_view token = rest_.substr(0, size);
    rest_ = trim(rest_.substr(token.size()));
    return token;
  }
  bool accept(std::string_view token) {
    return rest_.starts_with(token) && !take(token.size()).empty();
  }
  void expect(std::string_view token) {
    if (!accept(token)) refuse_expression();
  }
  std::string_view take_name() {
    return take(std::ranges::find_if_not(rest_, is_name_letter) - rest_.begin());
  }

  // Both bound recursion: the first here, and the second in whatever walks the result.
  template <typename Parse>
  Expression nested(const Parse& parse) {
    if (++depth_ > 2 * deepest_expression) refuse_expression();
    Expression result = parse();
    --depth_;
    return result;
  }
  template <typename... Operands>
  static Expression with_operands(Expression parent, Operands... operands) {
    (add_operand(parent, std::move(operands)), ...);
    return parent;
  }
  static void add_operand(Expression& parent, Expression operand) {
    parent.height = std::max<u16>(parent.height, operand.height + 1);
    if (parent.height > deepest_expression) refuse_expression();
    parent.is_unknown |= operand.is_unknown;
    parent.operands.push_back(std::move(operand));
  }

  Expression choice() {
    return nested([this] {
      Expression condition = binary(1);
      if (!accept("?")) return condition;
      Expression if_true = choice();
      expect(":");
      return with_operands({Kind::choice}, std::move(condition), std::move(if_true), choice());
    });
  }

  Expression binary(int least_precedence) {
    for (Expression left = unary();;) {
      const auto* next = std::ranges::find_if(
          binary_operators, [this](const auto& one) { return rest_.starts_with(one.spelling); });
      if (next == binary_operators.end() || next->precedence < least_precedence) return left;
      Expression operation{.kind = Kind::binary, .text = std::string(take(next->spelling.size()))};
      left = with_operands(std::move(operation), std::move(left), binary(next->precedence + 1));
    }
  }

  Expression unary() {
    return nested([this] {
      if (rest_.find_first_of("-+!~&") == 0) {
        Expression operation{.kind = Kind::unary, .text = std::string(take(1))};
        return with_operands(std::move(operation), unary());
      }
      if (const std::string_view type = take_type(); !type.empty()) {
        return with_operands(cast_to(type), unary());
      }
      Expression result = primary();
      while (accept("[")) {
        result = with_operands({Kind::element}, std::move(result), choice());
        expect("]");
      }
      return result;
    });
  }

  // "(unsigned long)". Types are not declared, but the names of constants are in capitals.
  std::string_view take_type() {
    if (!rest_.starts_with('(')) return {};
    const auto is_of_type = [](char letter) {
      return is_name_letter(letter) || letter == ' ' || letter == '*';
    };
    const auto* end = std::find_if_not(rest_.begin() + 1, rest_.end(), is_of_type);
    const std::string_view type = trim({rest_.begin() + 1, end});
    if (end == rest_.end() || *end != ')' || type.empty() || type == "true" || type == "false" ||
        (std::islower(static_cast<u8>(type.front())) == 0 && type.front() != '_')) {
      return {};
    }
    take(end + 1 - rest_.begin());
    return type;
  }

  Expression cast_to(std::string_view type) const {
    const bool is_pointer = type.ends_with('*');
    if (is_pointer) type = trim(type.substr(0, type.size() - 1));
    const std::string_view bare = type.substr(std::min(type.find_first_not_of('_'), type.size()));
    const bool is_unsigned = type.find("unsigned") != std::string_view::npos ||
                             bare.starts_with('u') || bare == "size_t";
    return {.kind = is_pointer ? Kind::pointer_cast : Kind::cast,
            .is_signed = !is_unsigned,
            .number = size_of_type(type, long_size_)};
  }

  Expression primary() {
    if (accept("(REC)->")) return named_field();
    if (accept("(")) {
      Expression inner = choice();
      expect(")");
      return inner;
    }
    if (rest_.starts_with('"')) {
      Expression string{Kind::string};
      while (rest_.starts_with('"')) string.text += take_quoted();
      return string;
    }
    if (rest_.starts_with('\'')) return {.number = static_cast<u8>(take_quoted()[0])};
    const std::string_view name = take_name();
    if (name.empty()) refuse_expression();
    if (std::isdigit(static_cast<u8>(name.front())) != 0) {
      const u64 value = std::strtoull(std::string(name).c_str(), nullptr, 0);
      return {.is_signed = name.find_first_of("uU") == name.npos && value >> 63 == 0,
              .number = value};
    }
    return named(name);
  }

  Expression named(std::string_view name) {
    if (name == "REC" && accept("->")) return named_field();
    if (name == "sizeof") return size_of_operand();
    if (name == "true" || name == "false" || name == "NULL") return {.number = name == "true"};
    if (accept("(")) return name.starts_with("__get_") ? field_getter(name) : helper_call(name);
    return {.is_unknown = true};
  }

  Expression named_field() {
    const auto field = std::ranges::find(fields_, take_name(), &Field::name);
    if (field == fields_.end()) refuse_expression();
    return {.kind = Kind::field, .field = &*field};
  }

  Expression size_of_operand() {
    u64 size = size_of_type(take_type(), long_size_);
    if (size == 0) {
      const Expression operand = unary();
      if (operand.kind != Kind::field) refuse_expression();
      size = operand.field->size;
    }
    return {.is_signed = false, .number = size};
  }

  // __get_str(name), __get_dynamic_array_len(name), __get_rel_bitmask(name) and the like.
  Expression field_getter(std::string_view getter) {
    Expression field = named_field();
    expect(")");
    if (getter.ends_with("_len")) return with_operands({Kind::length}, std::move(field));
    if (getter.ends_with("mask")) return with_operands({Kind::bitmask}, std::move(field));
    return field;
  }

  Expression helper_call(std::string_view name) {
    const auto* helper = std::ranges::find(kernel_helpers, name, &KernelHelper::name);
    if (helper == kernel_helpers.end()) refuse_expression();
    Expression call{helper->kind};
    for (size_t index = 0; index < helper->least_operands; ++index) {
      if (index > 0) expect(",");
      add_operand(call, choice());
    }
    while (accept(",") && !rest_.starts_with(')')) {
      accept("{") ? add_table_entry(call) : static_cast<void>(choice());
    }
    expect(")");
    return call;
  }

  // { 0x02, "D" }. An entry whose key is not known is left out.
  void add_table_entry(Expression& call) {
    if (accept("}")) return;
    Expression key = choice();
    expect(",");
    Expression name = choice();
    expect("}");
    if (key.is_unknown || name.kind != Kind::string) return;
    add_operand(call, std::move(key));
    add_operand(call, std::move(name));
  }

  std::string take_quoted() {
    std::string text;
    for (size_t next = 1; next < rest_.size(); ++next) {
      if (rest_[next] == rest_.front()) {
        take(next + 1);
        return text;
      }
      const bool escapes = rest_[next] == '\\';
      if (escapes) ++next;
      if (next == rest_.size()) break;
      const size_t control = escapes ? std::string_view("ntr").find(rest_[next]) : text.npos;
      text += control != text.npos ? "\n\t\r"[control] : rest_[next];
    }
    refuse_expression();
  }

  std::string_view rest_;
  std::span<const Field> fields_;
  u8 long_size_;
  size_t depth_ = 0;
};

}  // namespace

std::vector<Expression> parse_arguments(std::string_view source, std::span<const Field> fields,
                                        u8 long_size) {
  return ArgumentParser(source, fields, long_size).parse();
}

}  // namespace hotline::text::tracepoint
