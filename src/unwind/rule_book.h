#pragma once

#include <memory>
#include <mutex>

#include "base/flat_map.h"
#include "base/hash.h"
#include "binary/module_table.h"
#include "unwind/rule.h"

namespace hotline::unwind {

// Where a thread was interrupted, or where a call will return to.
struct CodePoint {
  FileOffset offset;
  binary::ModuleId module{};
  bool is_return = false;

  bool operator==(const CodePoint&) const = default;
  friend size_t hash_value(const CodePoint& point) {
    return hash_of(point.module, point.offset.value);
  }
};

// The rules for all the code of a run. Any thread may call.
class RuleBook {
 public:
  explicit RuleBook(const binary::ModuleTable& modules);
  ~RuleBook();

  // The rule lives as long as the book. A look-up takes a microsecond or more, so keep the answer.
  const Rule& find(const CodePoint& point);

 private:
  class Chapter;

  const binary::ModuleTable& modules_;
  std::mutex mutex_;
  FlatMap<binary::ModuleId, std::unique_ptr<Chapter>> chapters_;
};

}  // namespace hotline::unwind
