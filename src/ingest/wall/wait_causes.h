#pragma once

#include "base/flat_map.h"
#include "binary/module_table.h"
#include "ingest/wall/whereabouts.h"

namespace hotline::ingest {

// Works out what a thread waits for, from its system call and the functions on its stack. A futex
// may be any of several things, and some locks are waited for in a poll or a sleep.
class WaitCauses {
 public:
  using Stack = std::span<const profile::SampledFrame>;

  explicit WaitCauses(const binary::ModuleTable& modules) : modules_(modules) {}

  // For a look, which has seen the call.
  records::Wait of_look(i32 pid, records::Wait call, Stack stack);
  // A departure has only the call's first argument. A look at the same call tells the rest, or
  // else the stack does.
  records::Wait of_departure(i32 pid, u64 argument, Stack kernel_stack, Stack stack);

 private:
  struct Function {
    std::string_view name;
    std::optional<records::Wait> call;
    std::optional<records::WaitKind> object;
    bool is_runtime = false;
    bool mentions_lock = false;
    bool takes_lock = false;
    bool says_it_takes_lock = false;
  };

  Function function_at(const profile::Frame& frame);
  records::Wait refined(records::Wait wait, Stack stack);
  void refine_futex(records::Wait& wait, Stack stack);
  std::optional<std::string_view> lock_taken_in(Stack stack, bool is_futex);
  records::Wait kept(records::Wait wait, std::string text);

  const binary::ModuleTable& modules_;
  FlatSet<std::string_view> texts_;
  FlatMap<profile::Frame, Function> functions_;
  FlatMap<u64, records::Wait> seen_calls_;  // By a digest of the process, argument and stack.
};

}  // namespace hotline::ingest
