#pragma once

#include <deque>
#include <mutex>

#include "base/flat_map.h"
#include "binary/module.h"

namespace hotline::binary {

// What threads wait for, as functions, so that a wait can stand on top of its stack.
class WaitModule : public Module {
 public:
  explicit WaitModule(ModuleId id) : Module(id, ModuleKind::marker, "[waits]", "[waits]", false) {}

  // The place of the function with this name, which is made if it is new.
  FileOffset offset_named(std::string name) const {
    const std::string_view kept = keep(std::move(name));
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = numbers_.try_emplace(kept, functions_.size());
    if (is_new) functions_.push_back({ElfAddress(entry->second), 1, kept});
    return FileOffset(entry->second);
  }

  const Symbol* function_at(ElfAddress address) const override {
    const std::lock_guard lock(mutex_);
    return address.value < functions_.size() ? &functions_[address.value] : nullptr;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::deque<Symbol> functions_;
  mutable FlatMap<std::string_view, u64> numbers_;
};

}  // namespace hotline::binary
