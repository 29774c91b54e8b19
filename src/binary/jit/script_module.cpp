#include "binary/jit/script_module.h"

#include <mutex>

namespace hotline::binary {

std::optional<u64> ScriptModule::add(const SharedJitCode& piece) {
  constexpr u64 layer_size = u64{1} << 48;
  constexpr u64 most_layers = 1 << 12;
  if (piece->end() > layer_size) return std::nullopt;
  const std::lock_guard lock(mutex_);
  for (u64 shift = 0; shift < most_layers * layer_size; shift += layer_size) {
    const auto next = pieces_.upper_bound(piece->start() + shift);
    if (next != pieces_.end() && next->second->start() < piece->end() + shift) continue;
    pieces_[piece->end() + shift] = shift == 0 ? piece : piece->moved_to(piece->start() + shift);
    return shift;
  }
  return std::nullopt;
}

std::vector<const Symbol*> ScriptModule::functions() const {
  const std::shared_lock lock(mutex_);
  std::vector<const Symbol*> symbols;
  symbols.reserve(pieces_.size());
  for (const auto& [end, piece] : pieces_) symbols.push_back(&piece->symbol);
  return symbols;
}

const JitCode* ScriptModule::code_at(ElfAddress address) const {
  const std::shared_lock lock(mutex_);
  const auto next = pieces_.upper_bound(address.value);
  return next != pieces_.end() && next->second->symbol.contains(address) ? next->second.get()
                                                                         : nullptr;
}

}  // namespace hotline::binary
