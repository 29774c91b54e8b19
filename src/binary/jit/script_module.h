#pragma once

#include <map>
#include <shared_mutex>

#include "binary/jit/jit_module.h"

namespace hotline::binary {

// The sampled JavaScript of one process. A function is one row only within a module, so all its
// tiers have to be in one. Where pieces have had the same addresses at different times, the later
// ones get offsets that differ from those addresses in the top 16 bits.
class ScriptModule final : public JitModule {
 public:
  ScriptModule(ModuleId id, std::shared_ptr<JitProcess> process, const Context& context)
      : JitModule(id, std::move(process), nullptr, context) {}

  // For the ingesting thread, once for each piece. Returns what to add to the piece's addresses, or
  // nothing if there is no room for it.
  std::optional<u64> add(const SharedJitCode& piece);

  std::vector<const Symbol*> functions() const override;

 private:
  const JitCode* code_at(ElfAddress address) const override;

  mutable std::shared_mutex mutex_;
  std::map<u64, SharedJitCode> pieces_;  // By their ends. Disjoint.
};

}  // namespace hotline::binary
