#include "analysis/calls/call_tree.h"

#include <fmt/format.h>

#include "base/file.h"

namespace hotline::analysis {

bool CallTree::has_one_way_on() const {
  constexpr double all_but_rounding = 1 - 1e-9;
  return children.size() == 1 && children[0].total.samples >= total.samples * all_but_rounding;
}

std::string label_of(const NamedFrame& frame, FrameKey key) {
  if (key == FrameKey::function || frame.function.empty()) return frame.label();
  const std::string_view mark = frame.inlined ? " (inlined)" : "";
  if (frame.line != 0) {
    return fmt::format("{} {}:{}{}", frame.function, frame.file_name, frame.line, mark);
  }
  const std::optional<ElfAddress> address = frame.module->address_of(frame.frame.offset);
  if (key == FrameKey::line || frame.symbol == nullptr || !address) return frame.label();
  return fmt::format("{} +{:#x}{}", frame.function, *address - frame.symbol->start, mark);
}

double percent_of(const CallTree& node, const CallTree& parent, const CallGraphStyle& style,
                  double whole_period) {
  const double whole = style.layout == CallGraphStyle::Layout::fractal
                           ? parent.total.period - parent.self.period
                           : whole_period;
  return whole > 0 ? 100 * node.total.period / whole : 0;
}

u64 position_in_function(const NamedFrame& frame, FrameKey key) {
  if (key == FrameKey::function || frame.module->kind() == binary::ModuleKind::marker) return 0;
  return key == FrameKey::line ? frame.line : frame.frame.offset.value;
}

u64 path_to(u64 parent, const NamedFrame& frame, FrameKey key) {
  const u64 sum = hash_of(parent, hash_value(frame.identity()), position_in_function(frame, key));
  // A plain sum would be the same for the same frames in another order.
  return sum ^ (sum >> 29);
}

}  // namespace hotline::analysis
