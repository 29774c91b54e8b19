#include "binary/jit/code_history.h"

namespace hotline::binary {
namespace {

SharedJitCode top_layer(const AddressLayers<SharedJitCode>& layers, u64 address) {
  const SharedJitCode* code = layers.at(address);
  return code != nullptr ? *code : nullptr;
}

}  // namespace

void CodeHistory::add(const SharedJitCode& code) {
  if (code->symbol.size == 0) return;
  all_.push_back(code);
  latest_.lay(code->start(), code->end(), code, [&](u64 start, u64 end, const SharedJitCode& old) {
    if (old->name != code->name) rivals_.lay(start, end, old);
  });
}

SharedJitCode CodeHistory::latest_at(u64 address) const { return top_layer(latest_, address); }

SharedJitCode CodeHistory::rival_at(u64 address) const { return top_layer(rivals_, address); }

SharedJitCode CodeHistory::at_time(u64 address, u64 time) {
  for (; laid_so_far_ < all_.size() && all_[laid_so_far_]->time <= time; ++laid_so_far_) {
    const SharedJitCode& code = all_[laid_so_far_];
    so_far_.lay(code->start(), code->end(), code);
  }
  const SharedJitCode code = top_layer(so_far_, address);
  return code && code->time <= time ? code : nullptr;
}

}  // namespace hotline::binary
