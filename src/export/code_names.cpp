#include "export/code_names.h"

#include "base/printable.h"

namespace hotline::exports {

CodeKind kind_of(const binary::Module& module) {
  if (binary::ModuleTable::is_wait(module.id())) return CodeKind::wait;
  switch (module.kind()) {
    case binary::ModuleKind::file:
      return module.is_library() ? CodeKind::library : CodeKind::program;
    case binary::ModuleKind::vdso:
      return CodeKind::library;
    case binary::ModuleKind::jit:
    case binary::ModuleKind::runtime:
      return CodeKind::jit;
    case binary::ModuleKind::kernel:
    case binary::ModuleKind::kernel_module:
      return CodeKind::kernel;
    default:
      return CodeKind::unknown;
  }
}

std::string function_or_object(const analysis::NamedFrame& code) {
  if (!code.function.empty()) return printable(code.function);
  const std::string& object = code.module->name();
  return printable(object.starts_with('[') ? object : "[" + object + "]");
}

}  // namespace hotline::exports
