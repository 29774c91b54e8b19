#pragma once

#include "binary/module.h"

namespace hotline::binary {

// Memory that has a name and nothing else: [heap], or [unknown].
class BareModule : public Module {
 public:
  BareModule(ModuleId id, std::string name, std::string path, std::optional<Diagnosis> why = {})
      : Module(id, ModuleKind::unknown, std::move(name), std::move(path)), why_(std::move(why)) {}

  std::optional<Diagnosis> why_no_names() const override { return why_; }

 private:
  std::optional<Diagnosis> why_;
};

// A module that is all one function.
class OneFunctionModule : public Module {
 public:
  // `function.linkage_name` is copied.
  OneFunctionModule(ModuleId id, ModuleKind kind, std::string name, std::string path,
                    const Symbol& function, bool demangle = false)
      : Module(id, kind, std::move(name), std::move(path), demangle),
        function_name_(function.linkage_name),
        function_{function.start, function.size, function_name_} {}

  const Symbol* function_at(ElfAddress address) const override {
    return function_.contains(address) ? &function_ : nullptr;
  }
  std::vector<const Symbol*> functions() const override { return {&function_}; }

 private:
  std::string function_name_;
  Symbol function_;
};

}  // namespace hotline::binary
