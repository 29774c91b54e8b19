#include "runtime/jvm/scaffolding.h"

#include <algorithm>

namespace hotline::runtime::jvm {

Scaffolding::Part Scaffolding::part_of(const profile::Frame& frame) {
  const binary::Module& module = modules_[frame.module];
  if (module.kind() != binary::ModuleKind::file) return Part::other;
  const auto [entry, is_new] = parts_.try_emplace(frame, Part::other);
  if (!is_new) return entry->second;
  const std::string& file = module.name();
  if (file.starts_with("libjvm.so")) {
    const binary::Symbol* function = module.function_at_offset(frame.code_offset());
    const std::string_view name = function != nullptr ? function->linkage_name : "";
    const bool passes_call_on = name.starts_with("_ZN9JavaCalls") ||
                                name.starts_with("_ZN2os20os_exception_wrapper") ||
                                name.find("jni_invoke_") != name.npos;
    entry->second = passes_call_on ? Part::java_call : Part::vm;
  } else if (file.starts_with("libjli.so")) {
    entry->second = Part::launcher;
  } else if (file.starts_with("libc.so") || file.starts_with("libc-") ||
             file.starts_with("libpthread") || file.starts_with("ld-musl")) {
    entry->second = Part::c_library;
  }
  return entry->second;
}

void Scaffolding::mark_callers_of_java(std::span<profile::SampledFrame> callers) {
  if (callers.empty()) return;
  const auto part = [this](const profile::SampledFrame& one) { return part_of(one.frame); };
  const bool starts_thread = part(callers.back()) == Part::c_library &&
                             std::ranges::find(callers, Part::other, part) == callers.end();
  for (profile::SampledFrame& caller :
       starts_thread ? callers : callers.first(callers.size() - 1)) {
    if (!starts_thread && part(caller) != Part::java_call) return;
    caller.frame.is_machinery = true;
  }
}

}  // namespace hotline::runtime::jvm
