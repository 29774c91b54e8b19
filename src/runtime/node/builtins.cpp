#include "runtime/node/builtins.h"

#include <ranges>

#include "binary/jit/known_runtimes.h"

namespace hotline::runtime::node {
namespace {

bool is_node_file(const binary::Module& module) {
  const binary::KnownRuntime* runtime = binary::runtime_in_file(module.path());
  return runtime != nullptr && runtime->name == "Node.js";
}

class BuiltinMarker final : public Runtime {
 public:
  explicit BuiltinMarker(const binary::ModuleTable& modules) : modules_(modules) {}

  void weave(const NativeSample& /*sample*/, std::vector<profile::SampledFrame>& stack) override {
    bool is_under_script = false;
    for (auto& [frame, address] : std::views::reverse(stack)) {
      const binary::Module& module = modules_[frame.module];
      const bool is_jit = module.kind() == binary::ModuleKind::jit;
      if (!is_jit && !is_under_script) continue;
      const binary::Symbol* function = module.function_at_offset(frame.code_offset());
      const bool is_builtin =
          is_jit ? is_copied_builtin(function) : is_linked_builtin(module, function);
      frame.is_machinery = is_builtin && is_under_script;
      if (!is_builtin) is_under_script = is_jit && function != nullptr;
    }
  }

 private:
  // V8 may copy them to be near its generated code.
  static bool is_copied_builtin(const binary::Symbol* function) {
    return function != nullptr && (function->linkage_name.starts_with("Builtin:") ||
                                   function->linkage_name.starts_with("BytecodeHandler:"));
  }
  // They have no CFI, so a stripped file has not even their bounds.
  static bool is_linked_builtin(const binary::Module& module, const binary::Symbol* function) {
    return function != nullptr ? function->linkage_name.starts_with("Builtins_")
                               : is_node_file(module);
  }

  const binary::ModuleTable& modules_;
};

class NodeReader final : public Reader {
 public:
  bool recognises(const binary::Module& module) const override { return is_node_file(module); }
  Lookup<std::shared_ptr<Runtime>> attach(const Host& host) override {
    return std::shared_ptr<Runtime>(std::make_shared<BuiltinMarker>(host.modules));
  }
  void report(Notices& /*notices*/) override {}
};

}  // namespace

std::unique_ptr<Reader> make_reader() { return std::make_unique<NodeReader>(); }

}  // namespace hotline::runtime::node
