#include "unwind/rule.h"

namespace hotline::unwind {

Rule entry_rule(const Abi& abi) {
  Rule rule{.kind = Rule::Kind::exact,
            .return_column = abi.return_column(),
            .cfa_register = abi.stack_pointer};
  if (!abi.link_register) {
    rule.cfa_offset = abi.word_size;
    rule.saved = {{rule.return_column, -abi.word_size}};
  }
  return rule;
}

Rule frame_pointer_rule(const Abi& abi) {
  const i32 record_size = 2 * abi.word_size;
  return {.kind = Rule::Kind::frame_pointer,
          .return_column = abi.return_column(),
          .cfa_register = abi.frame_pointer,
          .cfa_offset = record_size,
          .frame_record = -record_size,
          .saved = {{abi.frame_pointer, -record_size}, {abi.return_column(), -abi.word_size}}};
}

Rule fixed_size_rule(const Abi& abi, i32 size) {
  Rule rule = entry_rule(abi);
  rule.cfa_offset += size;
  if (size > 0 && !abi.link_register) {
    rule.frame_record = -2 * abi.word_size;
    rule.may_lack_record = true;
    rule.saved.push_back({abi.frame_pointer, *rule.frame_record});
  }
  return rule;
}

Rule signal_rule(const Abi& abi) {
  if (abi.signal_context.empty()) return {};
  Rule rule{.kind = Rule::Kind::exact,
            .is_signal = true,
            .return_column = abi.program_counter,
            .cfa_register = abi.stack_pointer};
  for (Register number = 0; number < abi.register_count(); ++number) {
    rule.saved.push_back({number, abi.signal_context[number]});
  }
  return rule;
}

}  // namespace hotline::unwind
