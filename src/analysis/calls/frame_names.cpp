#include "analysis/calls/frame_names.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "base/parallel.h"

namespace hotline::analysis {
namespace {

// Neighbouring frames share a unit of debug information, which one thread should load.
constexpr size_t frames_named_together = 128;

// A live run keeps the names of so many frames, whether they are in use or not.
constexpr size_t names_always_kept = 100'000;

// A chain from frame pointers has no marks, but a return to the very start of one of these can only
// be a signal handler's.
bool returns_to_signal_trampoline(const binary::Module& module, const profile::Frame& frame) {
  const binary::Symbol* target =
      frame.is_return ? module.function_at_offset(frame.offset) : nullptr;
  return target != nullptr && module.address_of(frame.offset) == target->start &&
         (target->linkage_name == "__restore_rt" ||
          target->linkage_name == "__kernel_rt_sigreturn");
}

}  // namespace

NamedFrame::Function NamedFrame::identity() const {
  if (inlined) return {frame.module, 0, function};
  if (frame.is_signal) return {{}, 0, function};
  // A pointer is no offset that a module could have.
  return {frame.module, symbol != nullptr ? reinterpret_cast<u64>(symbol) : frame.offset.value};
}

std::string NamedFrame::label() const {
  if (function.empty()) return fmt::format("{:#x}", frame.offset.value);
  return inlined ? fmt::format("{} (inlined)", function) : std::string(function);
}

size_t hash_value(const NamedFrame::Function& function) {
  return hash_of(function.module, function.place,
                 std::hash<std::string_view>()(function.inlined_name));
}

std::vector<NamedFrame> name_frame(const binary::ModuleTable& modules, const profile::Frame& frame,
                                   Naming naming) {
  const binary::Module& module = modules[frame.module];
  if (returns_to_signal_trampoline(module, frame)) {
    return name_frame(modules, {frame.offset, frame.module, frame.mode, false, true}, naming);
  }
  NamedFrame outermost{frame, &module, module.function_at_offset(frame.code_offset())};
  if (frame.is_signal) {
    outermost.function = "[signal frame]";
    return {outermost};
  }
  if (outermost.symbol != nullptr) outermost.function = module.name_of(*outermost.symbol);

  const std::optional<ElfAddress> address = module.address_of(frame.code_offset());
  if (!address) return {outermost};
  if (!naming.inlined) {
    if (const auto source = naming.lines ? module.line_at(*address) : std::nullopt) {
      outermost.file = source->file;
      outermost.line = source->line;
    }
    return {outermost};
  }
  const std::vector<binary::SourceFrame> levels = module.source_at(*address);
  if (levels.empty()) return {outermost};

  std::vector<NamedFrame> named;
  named.reserve(levels.size());
  for (const binary::SourceFrame& level : std::span(levels).first(levels.size() - 1)) {
    if (level.function.empty()) continue;
    named.push_back(
        {frame, &module, outermost.symbol, level.function, level.file, level.line, true});
  }
  outermost.file = levels.back().file;
  outermost.line = levels.back().line;
  named.push_back(outermost);
  return named;
}

std::span<const NamedFrame> FrameNames::operator[](const profile::Frame& frame) {
  std::vector<NamedFrame>& named = names_[frame];
  if (named.empty()) named = name_frame(modules_, frame, naming_);
  return named;
}

void FrameNames::prepare(const profile::Snapshot& snapshot) {
  const u64 version = modules_.names_version();
  const bool outdated = std::exchange(version_, version) != version;
  if (outdated || names_.size() > std::max(names_always_kept, 2 * snapshot.stacks.size())) {
    names_.clear();
  }

  std::vector<profile::Frame> unnamed;
  for (size_t stack = profile::empty_stack + 1; stack < snapshot.stacks.size(); ++stack) {
    const profile::Frame& frame = snapshot.stacks[stack].frame;
    if (names_.try_emplace(frame).second) unnamed.push_back(frame);
  }
  std::ranges::sort(unnamed, {}, [](const profile::Frame& frame) {
    return std::tuple(frame.module, frame.offset);
  });

  // Nothing is inserted from here on, so threads may share the table.
  const auto name = [&](const profile::Frame& frame) {
    names_.at(frame) = name_frame(modules_, frame, naming_);
  };
  // The first look into a module loads it, while others that want it wait. So load side by side.
  std::vector<profile::Frame> firsts;
  std::ranges::unique_copy(unnamed, std::back_inserter(firsts), {}, &profile::Frame::module);
  parallel_for(firsts.size(), [&](size_t index, size_t /*worker*/) { name(firsts[index]); });

  const size_t pieces = (unnamed.size() + frames_named_together - 1) / frames_named_together;
  parallel_for(pieces, [&](size_t piece, size_t /*worker*/) {
    const size_t end = std::min(unnamed.size(), (piece + 1) * frames_named_together);
    for (size_t index = piece * frames_named_together; index < end; ++index) name(unnamed[index]);
  });
}

}  // namespace hotline::analysis
