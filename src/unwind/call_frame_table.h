#pragma once

#include <optional>

#include "binary/elf/cfi_table.h"
#include "unwind/rule.h"

namespace hotline::unwind {

// The rows of a section of CFI, as rules. For one thread at a time.
class CallFrameTable {
 public:
  using Source = binary::CfiTable::Source;

  CallFrameTable(const binary::ElfFile& file, Source source, const Abi& abi)
      : abi_(abi), rows_(file, source) {}

  // Nothing if no row covers the address.
  std::optional<Rule> rule_at(ElfAddress address);

 private:
  const Abi& abi_;
  binary::CfiTable rows_;
};

}  // namespace hotline::unwind
