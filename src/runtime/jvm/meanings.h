#pragma once

#include <deque>
#include <mutex>
#include <span>

#include "base/flat_map.h"
#include "binary/runtime_module.h"

namespace hotline::runtime::jvm {

// Numbers the lists of Java lines that frames of generated code stand for. Equal lists have equal
// numbers, in all processes of a run. Any thread may call.
class Meanings {
 public:
  static constexpr u32 unknown = 0;
  // These two stand for no lines.
  static constexpr u32 scaffolding = 1;
  static constexpr u32 call_from_native = 2;

  // The module must outlive it.
  explicit Meanings(const binary::RuntimeModule& module) : module_(module), lists_(3) {}

  const binary::RuntimeModule& module() const { return module_; }

  // `lines` are offsets in the module, innermost first.
  u32 of_lines(const std::vector<u64>& lines) {
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = numbers_.try_emplace(lines, lists_.size());
    if (is_new) lists_.push_back(lines);
    return entry->second;
  }
  u32 of_line(FileOffset line) { return of_lines({line.value}); }
  // For code that has a name and no source.
  u32 of_name(std::string_view name) { return of_line(module_.add({name})); }

  std::span<const u64> lines_of(u32 meaning) const {
    const std::lock_guard lock(mutex_);
    return lists_[meaning];
  }

 private:
  const binary::RuntimeModule& module_;
  mutable std::mutex mutex_;
  std::deque<std::vector<u64>> lists_;
  FlatMap<std::vector<u64>, u32> numbers_;
};

}  // namespace hotline::runtime::jvm
