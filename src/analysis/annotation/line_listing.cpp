#include "analysis/annotation/line_listing.h"

#include <map>

#include "binary/runtime_module.h"

namespace hotline::analysis {

std::vector<ListedInstruction> sampled_lines_of(const profile::Snapshot& snapshot,
                                                FunctionRef function) {
  const auto& module =
      static_cast<const binary::RuntimeModule&>((*snapshot.modules)[function.module]);
  const auto is_in_function = [&](const profile::Frame& frame) {
    return frame.module == function.module &&
           function.symbol->contains(ElfAddress(frame.offset.value));
  };
  std::vector<double> totals(snapshot.stacks.size());
  for (const profile::Count& count : snapshot.counts) totals[count.stack] += count.weight.period;

  struct Callee {
    binary::ModuleId module{};
    double period = 0;
  };
  const FileOffset start(function.symbol->start.value);
  std::map<FileOffset, FlatMap<const binary::Symbol*, Callee>> lines;
  lines[module.line_in(start, module.function_of(start).first_line).offset];
  for (size_t id = snapshot.stacks.size(); id-- > profile::empty_stack + 1;) {
    const auto& [frame, caller] = snapshot.stacks[id];
    totals[caller] += totals[id];
    if (is_in_function(frame)) lines[frame.offset];
    const profile::Frame& call = snapshot.stacks[caller].frame;
    if (totals[id] == 0 || !is_in_function(call) || frame.mode != records::CpuMode::user) continue;
    if (const auto* symbol = snapshot.module_of(frame).function_at_offset(frame.code_offset())) {
      Callee& callee = lines[call.offset][symbol];
      callee = {frame.module, callee.period + totals[id]};
    }
  }

  std::vector<ListedInstruction> listed;
  for (const auto& [offset, callees] : lines) {
    ListedInstruction& line = listed.emplace_back();
    line.address = ElfAddress(offset.value);
    line.size = 1;
    double heaviest = 0;
    for (const auto& [symbol, callee] : callees) {
      if (callee.period <= heaviest) continue;
      heaviest = callee.period;
      line.callee = FunctionRef{callee.module, symbol};
    }
  }
  return listed;
}

}  // namespace hotline::analysis
