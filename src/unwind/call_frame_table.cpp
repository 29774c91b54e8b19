#include "unwind/call_frame_table.h"

#include <algorithm>
#include <span>
#include <utility>

#include <dwarf.h>

#include "binary/elf/cfi_limits.h"

namespace hotline::unwind {
namespace {

using Operations = std::span<const Dwarf_Op>;

Expression expression_of(Operations operations) {
  Expression expression;
  for (const Dwarf_Op& operation :
       operations.first(std::min(operations.size(), max_expression_steps + 1))) {
    expression.push_back({operation.atom, operation.number, operation.number2, operation.offset});
  }
  return expression;
}

// libdw says where a register is. This gives its value.
Expression value_at(Operations location) {
  if (location.size() == 1 && location[0].atom == DW_OP_regx) {
    return {{DW_OP_bregx, location[0].number}};
  }
  if (location.back().atom == DW_OP_stack_value) {
    return expression_of(location.first(location.size() - 1));
  }
  Expression expression = expression_of(location);
  expression.push_back({.code = DW_OP_deref, .position = INT64_MAX});
  return expression;
}

bool fits_offset(Dwarf_Word offset) { return std::in_range<i32>(static_cast<i64>(offset)); }

// The N of "at CFA + N".
std::optional<i32> offset_from_cfa(Operations location) {
  if (location[0].atom != DW_OP_call_frame_cfa || location.size() > 2) return std::nullopt;
  if (location.size() == 1) return 0;
  if (location[1].atom != DW_OP_plus_uconst || !fits_offset(location[1].number)) return {};
  return static_cast<i32>(location[1].number);
}

bool is_cfa_itself(Operations location) {
  return location.size() == 2 && location[0].atom == DW_OP_call_frame_cfa &&
         location[1].atom == DW_OP_stack_value;
}

bool compile_cfa(Dwarf_Frame* row, Rule& rule) {
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_frame_cfa(row, &operations, &count) != 0 || count == 0) return false;
  const Dwarf_Op& first = operations[0];
  if (count == 1 && first.atom == DW_OP_bregx && first.number < register_limit &&
      fits_offset(first.number2)) {
    rule.cfa_register = first.number;
    rule.cfa_offset = static_cast<i32>(first.number2);
  } else {
    rule.cfa_expression = expression_of({operations, count});
  }
  return true;
}

enum class RegisterFate { restored, unchanged, undefined, unreadable };

RegisterFate compile_register(Dwarf_Frame* row, const Abi& abi, Register number, Rule& rule) {
  Dwarf_Op room[3];
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_frame_register(row, number, room, &operations, &count) != 0) {
    return RegisterFate::unreadable;
  }
  if (count == 0) return operations == nullptr ? RegisterFate::unchanged : RegisterFate::undefined;

  const Operations location(operations, count);
  if (const std::optional<i32> offset = offset_from_cfa(location)) {
    rule.saved.push_back({number, *offset});
  } else if (number != abi.stack_pointer || !is_cfa_itself(location)) {
    rule.computed.push_back({number, value_at(location)});
  }
  return RegisterFate::restored;
}

// On x86 a saved rbp may be just another register, so the CFA must be based on it. Compilers for
// arm64 keep the CFA on the stack pointer, but save x29 and x30 side by side to make a record.
std::optional<i32> frame_record_of(const Rule& rule, const Abi& abi) {
  const auto frame_pointer =
      std::ranges::find(rule.saved, abi.frame_pointer, &SavedRegister::number);
  const auto return_address =
      std::ranges::find(rule.saved, rule.return_column, &SavedRegister::number);
  if (frame_pointer == rule.saved.end() || return_address == rule.saved.end() ||
      i64{return_address->offset} - frame_pointer->offset != abi.word_size) {
    return std::nullopt;
  }
  const bool points_there = rule.cfa_expression.empty() && rule.cfa_register == abi.frame_pointer &&
                            i64{rule.cfa_offset} + frame_pointer->offset == 0;
  return points_there || abi.link_register ? std::optional(frame_pointer->offset) : std::nullopt;
}

Rule compile_row(Dwarf_Frame* row, const Abi& abi) {
  Rule rule{.kind = Rule::Kind::exact};
  const int return_column = dwarf_frame_info(row, nullptr, nullptr, &rule.is_signal);
  if (return_column < 0 || return_column >= abi.register_count()) return {};
  rule.return_column = return_column;

  const RegisterFate fate = compile_register(row, abi, rule.return_column, rule);
  if (fate == RegisterFate::undefined) return {.kind = Rule::Kind::outermost};
  const bool would_repeat = fate == RegisterFate::unchanged && return_column == abi.program_counter;
  if (fate == RegisterFate::unreadable || would_repeat || !compile_cfa(row, rule)) return {};

  // A register that the ABI preserves is unchanged unless the row says where it went, although
  // libdw calls an untouched rbx undefined.
  for (Register number = 0; number < abi.register_count(); ++number) {
    const bool matters = rule.is_signal || abi.preserves(number) || number == abi.stack_pointer;
    if (!matters || number == return_column) continue;
    if (compile_register(row, abi, number, rule) == RegisterFate::unreadable) return {};
  }
  rule.frame_record = frame_record_of(rule, abi);
  return rule;
}

}  // namespace

std::optional<Rule> CallFrameTable::rule_at(ElfAddress address) {
  const binary::CfiTable::Row row = rows_.row_at(address);
  return row ? std::optional(compile_row(row.get(), abi_)) : std::nullopt;
}

}  // namespace hotline::unwind
