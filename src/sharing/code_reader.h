#pragma once

#include <memory>
#include <optional>

#include "base/flat_map.h"
#include "binary/module_table.h"
#include "isa/x86/routine.h"

namespace hotline::sharing {

// An address, and the decoded function around it.
struct CodeAt {
  std::shared_ptr<const isa::x86::Routine> routine;
  ElfAddress address;
};

// Decodes each function once. For one thread.
class CodeReader {
 public:
  explicit CodeReader(const binary::ModuleTable& modules) : modules_(modules) {}

  // Nothing if the code is not x86-64, is not at hand, or is in no function with known bounds.
  std::optional<CodeAt> read(binary::ModuleId module, FileOffset offset);

  // The function that starts at that very address, or null.
  std::shared_ptr<const isa::x86::Routine> routine_at(binary::ModuleId module, ElfAddress start);

  // For one who needs only the instruction that is known to start there.
  std::optional<isa::x86::Step> read_one(binary::ModuleId module, FileOffset offset) const;

 private:
  std::optional<CodeAt> read(const binary::Module& module, ElfAddress address);

  const binary::ModuleTable& modules_;
  FlatMap<const binary::Symbol*, std::shared_ptr<const isa::x86::Routine>> routines_;
  size_t steps_held_ = 0;
};

}  // namespace hotline::sharing
