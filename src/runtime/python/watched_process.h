#pragma once

#include <map>
#include <mutex>

#include "binary/user/process_facts.h"
#include "runtime/python/native_calls.h"
#include "runtime/python/scheduling.h"
#include "runtime/python/source_digests.h"
#include "runtime/python/thread_states.h"

namespace hotline::runtime::python {

// Of the samples in Python processes, by weight. For the ingesting thread.
struct Tally {
  double all = 0;
  double unseen = 0;     // No look was near.
  double senseless = 0;  // The interpreter's memory showed no threads.
};

// One live Python process, and the looks at its threads.
class WatchedProcess final : public Runtime {
 public:
  // `runtime` and `code_type` are as in Image. `tally` must outlive it. `wake` is called when it
  // has become worth looking at.
  WatchedProcess(const Host& host, const binary::ProcessFacts& facts, const Layout& layout,
                 u64 runtime, u64 code_type, Tally& tally, std::function<void()> wake);

  void weave(const NativeSample& sample, std::vector<profile::SampledFrame>& stack) override;

  // Any thread. Looks at those threads that have run lately, and returns whether there are any.
  bool look_around();

 private:
  struct WatchedThread {
    std::vector<ThreadState> states;  // One for each interpreter that it is in.
    u64 last_listed = 0;
    u64 busy_until = 0;
    u64 watched_since = 0;
    std::optional<Scheduling> scheduling;  // While it is watched.
    u64 next_wait_look = 0;
    bool was_blocked = false;
    bool awaits_turn = false;  // At the GIL.
    Looks running;
    Looks blocked;
  };

  void refresh_threads(u64 now);
  // A woken thread has run since the last look, and is waiting again.
  enum class Found { asleep, woken, running };
  Found watch(i32 tid, WatchedThread& thread, bool holds_gil, u64 now);
  void add_own_work(std::string_view name, PythonStack& stack) const;
  Match with_gil(const Match& match, const WatchedThread& thread, const NativeSample& sample);
  std::optional<Look> look_at(const WatchedThread& thread);
  Match match(WatchedThread& thread, const NativeSample& sample);

  i32 pid_;
  bool sees_waits_;
  const binary::ModuleTable& modules_;
  Tally& tally_;
  std::function<void()> wake_;
  LiveMemory memory_;
  Image image_;
  InterpreterCode interpreter_;

  std::mutex mutex_;
  SourceDigests sources_;
  CodeObjects codes_;
  StackReader stacks_;
  ThreadIds ids_;
  ThreadStates states_;
  std::map<i32, WatchedThread> threads_;
  u64 attached_time_;
  u64 busy_until_;
  u64 next_refresh_ = 0;
  u64 gil_switches_ = 0;
  bool has_had_threads_ = false;
  Look late_look_;
};

}  // namespace hotline::runtime::python
