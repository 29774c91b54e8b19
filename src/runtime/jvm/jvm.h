#pragma once

#include <mutex>

#include "runtime/jvm/frame_walker.h"
#include "runtime/jvm/scaffolding.h"
#include "runtime/runtime.h"

namespace hotline::runtime::jvm {

// What the JVMs of a run have in common, and what has been left out of them.
struct Shared {
  explicit Shared(const binary::ModuleTable& modules)
      : meanings(modules.runtime(binary::Language::java)), scaffolding(modules) {}

  Meanings meanings;
  // The rest is for the ingesting thread.
  Scaffolding scaffolding;
  u64 stacks = 0;          // With generated code.
  u64 unnamed_stacks = 0;  // Among those.
  u64 unread_stacks = 0;   // Among those, in JVMs that could not be read at all.
  std::string why_unread;  // For the latest such stack.
};

// One process. It is first read when it is seen to run generated code, by when it is ready.
class Jvm final : public Runtime, private unwind::GeneratedCode {
 public:
  // `symbols` is as for read_layout().
  Jvm(std::unique_ptr<RemoteMemory> memory, ByName<u64> symbols, std::shared_ptr<Shared> shared)
      : memory_(std::move(memory)), symbols_(std::move(symbols)), shared_(std::move(shared)) {}

  void weave(const NativeSample& sample, std::vector<profile::SampledFrame>& stack) override;
  unwind::GeneratedCode* generated_code() override { return this; }

 private:
  Crossing cross(const Position& position) override;
  bool hides_caller(u64 address) override;

  // Null if the JVM cannot be read, or not yet. The mutex must be held.
  FrameWalker* walker();
  // Nothing if it is not known to be this JVM's generated code.
  std::optional<u32> meaning_of(const NativeSample& sample, const profile::SampledFrame& frame,
                                const unwind::UnwoundFrame* unwound);

  void count(bool has_generated_code, bool has_unnamed);

  std::unique_ptr<RemoteMemory> memory_;
  ByName<u64> symbols_;
  std::shared_ptr<Shared> shared_;
  std::mutex mutex_;
  std::unique_ptr<FrameWalker> walker_;
  std::string why_unread_;
  u64 next_try_time_ = 0;
  u64 pause_ns_ = 5'000'000;
  std::vector<profile::SampledFrame> native_;
};

}  // namespace hotline::runtime::jvm
