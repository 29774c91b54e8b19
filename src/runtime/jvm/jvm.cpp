#include "runtime/jvm/jvm.h"

#include <algorithm>

#include "base/monotonic_time.h"

namespace hotline::runtime::jvm {

FrameWalker* Jvm::walker() {
  if (walker_ || monotonic_time() < next_try_time_) return walker_.get();
  const Lookup<Layout> layout = read_layout(*memory_, symbols_);
  if (layout) {
    walker_ = std::make_unique<FrameWalker>(*memory_, *layout, shared_->meanings);
    if (walker_->find_code()) return walker_.get();
    walker_.reset();
  }
  if (memory_->is_refused()) {
    why_unread_ = "this user may not read its memory";
  } else if (!symbols_.empty() && memory_->read<u8>(symbols_.begin()->second)) {
    why_unread_ = layout ? "its code cache could not be found" : layout.miss().reason;
  } else if (why_unread_.empty()) {
    why_unread_ = "it ended before it could be read";
  }
  // Other generated code may run in a process before its JVM has started.
  next_try_time_ = monotonic_time() + pause_ns_;
  pause_ns_ = std::min<u64>(2 * pause_ns_, 2'000'000'000);
  return nullptr;
}

Jvm::Crossing Jvm::cross(const Position& position) {
  const std::lock_guard lock(mutex_);
  FrameWalker* frames = walker();
  return frames != nullptr ? frames->cross(position) : Crossing();
}

bool Jvm::hides_caller(u64 address) {
  const std::lock_guard lock(mutex_);
  FrameWalker* frames = walker();
  return frames != nullptr && frames->hides_caller(address);
}

std::optional<u32> Jvm::meaning_of(const NativeSample& sample, const profile::SampledFrame& frame,
                                   const unwind::UnwoundFrame* unwound) {
  if (unwound != nullptr && unwound->meaning != Meanings::unknown) return unwound->meaning;
  if (frame.frame.mode != records::CpuMode::user ||
      !shared_->scaffolding.is_generated(frame.frame)) {
    return std::nullopt;
  }
  const std::lock_guard lock(mutex_);
  FrameWalker* frames = walker();

  if (frames == nullptr || !frames->holds(frame.address.value)) return std::nullopt;
  if (unwound != nullptr) return Meanings::unknown;
  return frames->meaning_at(frame.address.value, frame.frame.is_return, sample.fields.time);
}

void Jvm::weave(const NativeSample& sample, std::vector<profile::SampledFrame>& stack) {
  native_.swap(stack);
  stack.clear();
  const binary::RuntimeModule& java = shared_->meanings.module();
  const size_t first_unwound = native_.size() - std::min(native_.size(), sample.frames.size());
  bool has_generated_code = false;
  bool has_unnamed = false;
  bool has_lines = false;
  for (size_t index = 0; index < native_.size(); ++index) {
    stack.push_back(native_[index]);
    const std::optional<u32> meaning =
        meaning_of(sample, native_[index],
                   index >= first_unwound ? &sample.frames[index - first_unwound] : nullptr);
    if (!meaning) continue;
    has_generated_code = true;
    has_unnamed |= *meaning == Meanings::unknown;
    const u32 shown =
        *meaning == Meanings::unknown ? shared_->meanings.of_name("[unread Java code]") : *meaning;
    const std::span<const u64> lines = shared_->meanings.lines_of(shown);
    stack.back().frame.is_machinery = true;
    for (const u64 line : lines) stack.push_back(frame_at({java.id(), FileOffset(line)}));
    if (shown == Meanings::call_from_native && has_lines) {
      shared_->scaffolding.mark_callers_of_java(std::span(native_).subspan(index + 1));
    } else if (lines.empty() && index + 1 == native_.size()) {
      // A stack that ends in machinery would count as whole.
      stack.push_back(frame_at({java.id(), java.add({"[stub]"})}));
    }
    has_lines |= !lines.empty();
  }
  count(has_generated_code, has_unnamed);
}

void Jvm::count(bool has_generated_code, bool has_unnamed) {
  shared_->stacks += has_generated_code;
  shared_->unnamed_stacks += has_unnamed;
  const std::lock_guard lock(mutex_);
  const auto is_generated = [this](const profile::SampledFrame& one) {
    return shared_->scaffolding.is_generated(one.frame);
  };
  if (walker_ || std::ranges::none_of(native_, is_generated)) return;
  ++shared_->stacks;
  ++shared_->unread_stacks;
  shared_->why_unread = why_unread_;
}

}  // namespace hotline::runtime::jvm
