#include "runtime/python/watched_process.h"

#include <algorithm>

#include "base/monotonic_time.h"
#include "records/thread_state.h"
#include "runtime/python/weaver.h"

namespace hotline::runtime::python {
namespace {

constexpr u64 millisecond = 1'000'000;
// Samples reach hotline late, so a thread is watched for a good while after its last.
constexpr u64 time_of_interest = 5000 * millisecond;
// With no more threads than this, all are watched if any is.
constexpr size_t few_threads = 16;

}  // namespace

WatchedProcess::WatchedProcess(const Host& host, const binary::ProcessFacts& facts,
                               const Layout& layout, u64 runtime, u64 code_type, Tally& tally,
                               std::function<void()> wake)
    : pid_(host.pid),
      sees_waits_(host.run.wall_clock().has_value()),
      modules_(host.modules),
      tally_(tally),
      wake_(std::move(wake)),
      memory_(host.pid),
      image_{memory_, layout, runtime, code_type},
      interpreter_(host.modules, host.module.id()),
      sources_(host.modules.runtime(binary::Language::python), host.module.source_root({}),
               facts.started_ns),
      codes_(image_, [this](binary::RuntimeFunction function) { return sources_.add(function); }),
      stacks_(image_, codes_),
      ids_(host.pid, facts.inner_pid),
      attached_time_(monotonic_time()),
      busy_until_(attached_time_ + time_of_interest / 5) {}

void WatchedProcess::refresh_threads(u64 now) {
  states_ = ThreadStates::of(image_);
  has_had_threads_ |= !states_.list.empty();
  ids_.refresh();
  for (auto& [tid, thread] : threads_) thread.states.clear();
  bool is_complete = !states_.list.empty();
  for (const ThreadState& state : states_.list) {
    // Some releases leave a forked child's only thread with its parent's id.
    const bool is_alone = states_.list.size() == 1;
    std::optional<i32> tid = ids_.tid_of(state.inner_tid);
    if (!tid && is_alone) tid = pid_;
    const auto is_its_creator = [&](const ThreadState& other) {
      return other.interpreter == state.interpreter;
    };
    // A thread that has yet to start has no id, or that of its creator.
    if (!tid ||
        (threads_.contains(*tid) && std::ranges::any_of(threads_[*tid].states, is_its_creator))) {
      is_complete = false;
      continue;
    }
    const auto [entry, is_new] = threads_.try_emplace(*tid);
    if (is_new) entry->second.busy_until = now + time_of_interest / 5;
    if (entry->second.states.empty()) entry->second.last_listed = now;
    entry->second.states.push_back(state);
  }
  // The samples of a thread that has ended are still on their way.
  std::erase_if(threads_, [now](const auto& entry) {
    return entry.second.last_listed + time_of_interest < now;
  });
  next_refresh_ = now + (is_complete ? 200 : 2) * millisecond;
}

void WatchedProcess::add_own_work(std::string_view name, PythonStack& stack) const {
  stack.frames.push_back(
      {modules_.runtime(binary::Language::python).add({name}), 0, stack.frames.back().instruction});
}

Match WatchedProcess::with_gil(const Match& match, const WatchedThread& thread,
                               const NativeSample& sample) {
  const bool is_sighting = sample.is_blocked && sample.fields.mode == records::CpuMode::user;
  const u64 futex = is_sighting ? records::decode_state(sample.fields.raw).wait.argument : 0;
  if (std::ranges::none_of(thread.states,
                           [&](auto state) { return is_in_gil(futex, state.gil); })) {
    return match;
  }
  late_look_ = Look(*match.look);
  add_own_work(binary::RuntimeModule::gil_name, late_look_.stack);
  return {&late_look_, late_look_.stack.frames.size()};
}

std::optional<Look> WatchedProcess::look_at(const WatchedThread& thread) {
  Look look{.time = monotonic_time()};
  look.until = look.time;
  for (const ThreadState& state : thread.states) {
    std::optional<PythonStack> stack = stacks_.read(state.address);
    if (!stack) return std::nullopt;
    look.stack = *std::move(stack);
    if (look.stack.frames.empty()) continue;
    if (is_collecting(image_, state))
      add_own_work(binary::RuntimeModule::collector_name, look.stack);
    break;
  }
  return look;
}

WatchedProcess::Found WatchedProcess::watch(i32 tid, WatchedThread& thread, bool holds_gil,
                                            u64 now) {
  if (!thread.scheduling) {
    thread.scheduling.emplace(pid_, tid);
    thread.watched_since = now;
  }
  // A thread seldom blocks with the GIL, and only a wall-clock run would care.
  const bool is_taken_to_run = !sees_waits_ && holds_gil;
  if (!is_taken_to_run && !thread.scheduling->may_have_run()) {
    if (thread.was_blocked) thread.blocked.prolong(now);
    return Found::asleep;
  }
  const bool is_running = is_taken_to_run || thread.scheduling->is_running();
  // Fifty threads that wait for the lock each wake 200 times a second.
  const bool is_wait_due = sees_waits_ && now >= thread.next_wait_look;
  if (!is_running && is_wait_due && states_.list.size() > few_threads) {
    thread.next_wait_look = now + states_.list.size() * millisecond / 2;
  }
  std::optional<Look> look = is_running || is_wait_due ? look_at(thread) : std::nullopt;
  thread.was_blocked = look && !is_running;
  if (look) (is_running ? thread.running : thread.blocked).add(*std::move(look));
  return is_running ? Found::running : Found::woken;
}

bool WatchedProcess::look_around() {
  const std::lock_guard lock(mutex_);
  const u64 now = monotonic_time();
  if (now > busy_until_) {
    for (auto& [tid, thread] : threads_) thread.scheduling.reset();
    return false;
  }
  if (now >= next_refresh_ || states_.has_newcomers(image_)) refresh_threads(now);
  const bool are_many = states_.list.size() > few_threads;
  // That of the main interpreter. The threads of any other are asked through /proc.
  const u64 gil_address = states_.list.empty() ? 0 : states_.list.back().gil;
  const Gil gil = Gil::at(image_, gil_address);
  // A thread that waits for the lock wakes often, but does nothing until it has had its turn. So
  // while no turn goes unseen, it need not be asked.
  const bool has_seen_every_turn = gil.switches - std::exchange(gil_switches_, gil.switches) <= 1;
  const bool follows_turns = gil_address != 0 && has_seen_every_turn && !sees_waits_;
  for (auto& [tid, thread] : threads_) {
    const u64 state = thread.states.empty() ? 0 : thread.states.back().address;
    const bool holds_gil = state != 0 && state == gil.holder();
    if (holds_gil) thread.busy_until = now + time_of_interest;
    thread.awaits_turn &= follows_turns && state != gil.last_holder;
    if (state == 0 || (now > thread.busy_until && are_many)) {
      thread.scheduling.reset();
    } else if (!thread.awaits_turn && watch(tid, thread, holds_gil, now) == Found::woken) {
      thread.awaits_turn =
          follows_turns && is_in_gil(thread.scheduling->awaited_address(), gil_address);
    }
  }
  return true;
}

Match WatchedProcess::match(WatchedThread& thread, const NativeSample& sample) {
  const u64 time = sample.fields.time;
  const Comparison compare = [&](const Look& look) {
    return compare_calls(look, sample, interpreter_);
  };
  thread.running.forget_before(time);
  thread.blocked.forget_before(time);
  const bool was_watched =
      thread.watched_since != 0 && time + 2 * millisecond >= thread.watched_since;
  if (sample.is_blocked || was_watched) {
    const Match near = sample.is_blocked ? thread.blocked.for_blocked(time, compare)
                                         : thread.running.for_running(time, compare);
    if (near.look != nullptr) return near;
  }
  // The thread may be in that call still.
  std::optional<Look> look = sample.frames.empty() ? std::nullopt : look_at(thread);
  const Likeness least = sample.is_blocked ? Likeness::same_path : Likeness::same_call;
  if (!look || compare(*look) < least) return {};
  late_look_ = *std::move(look);
  return {&late_look_, late_look_.stack.frames.size()};
}

void WatchedProcess::weave(const NativeSample& sample, std::vector<profile::SampledFrame>& stack) {
  const std::lock_guard lock(mutex_);
  const u64 now = monotonic_time();
  if (next_refresh_ == 0 || (now > busy_until_ && now >= next_refresh_)) refresh_threads(now);
  const auto found = threads_.find(sample.fields.tid);
  if (!sample.is_blocked) {
    if (std::exchange(busy_until_, now + time_of_interest) < now) wake_();
    if (found != threads_.end()) found->second.busy_until = busy_until_;
  }
  const Match near = found != threads_.end() ? match(found->second, sample) : Match();
  if (near.look != nullptr && !near.look->stack.frames.empty()) {
    weave_look(with_gil(near, found->second, sample), sample, interpreter_, modules_, stack);
  }
  // The scheduler's samples count switches, not time.
  if (sample.is_blocked && sample.fields.mode != records::CpuMode::user) return;
  const auto weight = static_cast<double>(sample.fields.period);
  tally_.all += weight;
  // A program may link Python and never start it.
  const auto is_python = [this](const auto& one) { return interpreter_.has(one.frame.module); };
  if (near.look != nullptr || std::ranges::none_of(stack, is_python)) return;
  if (!has_had_threads_ && sample.fields.time > attached_time_ + 100 * millisecond) {
    tally_.senseless += weight;
  } else if (!(sample.is_blocked && sample.frames.empty()) &&
             (found != threads_.end() || sample.fields.time < attached_time_)) {
    tally_.unseen += weight;
  }
}

}  // namespace hotline::runtime::python
