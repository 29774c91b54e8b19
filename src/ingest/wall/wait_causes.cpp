#include "ingest/wall/wait_causes.h"

#include <algorithm>

#include <fmt/format.h>

#include "binary/runtime_module.h"
#include "binary/types/library_code.h"
#include "profile/lock_functions.h"
#include "records/waiting_calls.h"

namespace hotline::ingest {
namespace {

using records::Wait;
using records::WaitKind;

constexpr size_t most_causes_remembered = 1 << 16;
// A function that is further out may hold a lock, and be waiting for something else.
constexpr size_t frames_of_a_wait = 8;

WaitCauses::Stack innermost(WaitCauses::Stack stack) {
  return stack.first(std::min(stack.size(), frames_of_a_wait));
}

u64 digest_of_call(i32 pid, u64 argument, WaitCauses::Stack stack) {
  u64 digest = hash_of(pid, argument);
  for (const profile::SampledFrame& frame : innermost(stack)) {
    if (binary::ModuleTable::is_runtime(frame.frame.module)) break;
    digest = hash_of(std::rotl(digest, 29), frame.address.value);
  }
  return digest;
}

// "read" of "__GI___libc_read" and of "__x64_sys_read".
std::string_view call_name_in(std::string_view function) {
  function = function.substr(0, function.find('@'));
  for (const std::string_view prefix :
       {"__x64_sys_", "__arm64_sys_", "__GI_", "__libc_", "___", "__"}) {
    if (function.starts_with(prefix)) function.remove_prefix(prefix.size());
  }
  return function;
}

}  // namespace

WaitCauses::Function WaitCauses::function_at(const profile::Frame& frame) {
  if (functions_.size() > most_causes_remembered) functions_.clear();
  const auto [entry, is_new] = functions_.try_emplace(frame);
  Function& function = entry->second;
  if (!is_new) return function;
  const binary::Module& module = modules_[frame.module];
  function.is_runtime = binary::is_runtime_library(module);
  const binary::Symbol* symbol = module.function_at_offset(frame.code_offset());
  if (symbol == nullptr || symbol->linkage_name.empty()) return function;
  function.name = module.name_of(*symbol);
  if (function.is_runtime || module.is_in_kernel() || !frame.is_return) {
    function.call = records::wait_in_call(call_name_in(function.name));
  }
  function.object = profile::object_waited_at_by(function.name);
  function.mentions_lock = profile::mentions_lock(function.name);
  function.takes_lock = profile::takes_lock(function.name, false);
  function.says_it_takes_lock = profile::takes_lock(function.name, true);
  return function;
}

Wait WaitCauses::kept(Wait wait, std::string text) {
  // A server that runs for weeks meets no end of files and peers. Past this, only the verb is kept.
  constexpr size_t most_texts = 100'000;
  if (texts_.size() >= most_texts && !texts_.contains(text))
    text.resize(std::min(text.size(), text.find(' ')));
  wait.text =
      text.empty() ? std::string_view() : *texts_.insert(modules_.keep(std::move(text))).first;
  return wait;
}

Wait WaitCauses::of_look(i32 pid, Wait call, Stack stack) {
  const Wait wait = refined(call, stack);
  if (seen_calls_.size() > most_causes_remembered) seen_calls_.clear();
  if (!stack.empty()) seen_calls_[digest_of_call(pid, call.argument, stack)] = wait;
  return wait;
}

Wait WaitCauses::of_departure(i32 pid, u64 argument, Stack kernel_stack, Stack stack) {
  const auto seen = seen_calls_.find(digest_of_call(pid, argument, stack));
  if (seen != seen_calls_.end()) return seen->second;
  Wait wait;
  for (const Stack part : {kernel_stack, stack.first(std::min<size_t>(stack.size(), 3))}) {
    for (const profile::SampledFrame& frame : part) {
      if (wait.kind != WaitKind::unknown) break;
      wait = function_at(frame.frame).call.value_or(wait);
    }
  }
  const auto has_object = [&](const profile::SampledFrame& frame) {
    return function_at(frame.frame).object.has_value();
  };
  if (wait.kind == WaitKind::unknown && std::ranges::any_of(innermost(stack), has_object)) {
    wait = {WaitKind::futex, "futex"};
  }
  if (wait.kind == WaitKind::futex) wait.argument = argument;
  return refined(wait, stack);
}

Wait WaitCauses::refined(Wait wait, Stack stack) {
  const auto shown = std::ranges::find_if(stack, [](const profile::SampledFrame& one) {
    return binary::ModuleTable::is_runtime(one.frame.module);
  });
  if (shown != stack.end() && function_at(shown->frame).name == binary::RuntimeModule::gil_name) {
    return {WaitKind::lock, "the GIL"};
  }
  if (wait.kind == WaitKind::futex) refine_futex(wait, stack);
  const bool is_futex = wait.kind >= WaitKind::futex && wait.kind < WaitKind::lock;
  if (is_futex || wait.kind == WaitKind::poll || wait.kind == WaitKind::sleep) {
    if (const auto function = lock_taken_in(stack, is_futex)) {
      return kept({.kind = WaitKind::lock}, fmt::format("lock in {}", *function));
    }
  }
  return kept(wait, std::string(wait.text));
}

void WaitCauses::refine_futex(Wait& wait, Stack stack) {
  for (const profile::SampledFrame& frame : innermost(stack)) {
    const Function function = function_at(frame.frame);
    if (!function.object) continue;
    // A condition's wait ends by taking the mutex again.
    const bool retakes = function.object == WaitKind::condition && wait.is_lock_word;
    wait.kind = retakes ? WaitKind::mutex : *function.object;
    wait.text = name_of(wait.kind);
    // These have two futexes, side by side. glibc's rwlock has two other words before them.
    if (wait.kind == WaitKind::rwlock || wait.kind == WaitKind::condition) {
      const bool is_of_glibc = function.name.find("pthread_") != std::string_view::npos;
      if (is_of_glibc) wait.argument = align_down(wait.argument, sizeof(u64));
      if (is_of_glibc && wait.kind == WaitKind::rwlock) wait.argument -= sizeof(u64);
    }
    return;
  }
  if (wait.is_lock_word) {
    // The library's own lock, as in malloc or printf.
    const auto in_library = [&](const auto& frame) { return function_at(frame.frame).is_runtime; };
    const auto caller = std::ranges::find_if_not(stack, in_library);
    if (caller == stack.begin()) return;
    const std::string_view name = call_name_in(function_at(caller[-1].frame).name);
    if (name.empty() || name == "syscall") return;
    wait = kept({.kind = WaitKind::lock}, fmt::format("lock in {}", name));
  }
}

// The outermost of a run of such functions says most of what the lock is for.
std::optional<std::string_view> WaitCauses::lock_taken_in(Stack stack, bool is_futex) {
  const Stack near = innermost(stack);
  auto taker = std::ranges::find_if(near, [&](const profile::SampledFrame& frame) {
    const Function function = function_at(frame.frame);
    return !function.is_runtime && (is_futex ? function.takes_lock : function.says_it_takes_lock);
  });
  if (taker == near.end()) return std::nullopt;
  auto index = static_cast<size_t>(taker - near.begin());
  while (index + 1 < stack.size() && function_at(stack[index + 1].frame).mentions_lock) ++index;
  return function_at(stack[index].frame).name;
}

}  // namespace hotline::ingest
