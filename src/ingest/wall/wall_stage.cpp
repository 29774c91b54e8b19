#include "ingest/wall/wall_stage.h"

#include <algorithm>

namespace hotline::ingest {
namespace {

using records::RecordType;
using records::ThreadState;

constexpr u64 time_between_settlings = 100'000'000;
// A thread that has exited may still be switched, a moment later.
constexpr u64 time_after_exit = 1'000'000'000;

// The frames in the kernel, and then the user's.
std::pair<WaitCauses::Stack, WaitCauses::Stack> split_at_user(WaitCauses::Stack stack) {
  const auto user = std::ranges::find(stack, records::CpuMode::user,
                                      [](const auto& frame) { return frame.frame.mode; });
  return {{stack.begin(), user}, {user, stack.end()}};
}

Whereabouts whereabouts_of(ThreadState state, WaitCauses::Stack stack, u8 truncation) {
  return {state, {}, {stack.begin(), stack.end()}, truncation};
}

// The most running time that one sample of the event can stand for.
u64 longest_period(const records::Event& event, u64 period) {
  constexpr u64 with_unknown_rate = 10'000'000;
  if (event.is_clock()) return period;
  return event.attr.freq != 0 ? 2'000'000'000 / std::max<u64>(event.attr.sample_freq, 1)
                              : with_unknown_rate;
}

}  // namespace

WallStage::WallStage(const records::RunDescription& run, const records::WallEvents& events,
                     const records::Decoder& decoder, process::Machine& machine,
                     const binary::ModuleTable& modules, const OutputStage& next)
    : run_(run),
      events_(events),
      decoder_(decoder),
      output_(run, events, machine, modules, next),
      causes_(modules),
      holders_([this](i32 tid) -> const TimeAccount* {
        const Accounted* known = accounted(tid);
        return known != nullptr ? &known->account : nullptr;
      }) {
  for (const records::ThreadId thread : run.attached_threads) {
    open_account(thread, run.attached_time, std::nullopt);
  }
}

bool WallStage::take(profile::Sample& sample, records::SampleRecord& fields) {
  const records::Event& event = run_.events[fields.event];
  if (events_.is_stored) {
    if (event.has_states()) output_.restore(sample, fields);
    return event.has_states();
  }
  now_ = std::max(now_, fields.time);
  if (event.counted_under.value_or(fields.event) == events_.running) take_running(sample);
  if (fields.event == events_.sighting) take_sighting(sample);
  if (fields.event == events_.departure) take_departure(sample);
  if (fields.event == events_.waking) take_waking(sample);
  advance_to(now_);
  return run_.live;
}

void WallStage::take_running(const profile::Sample& sample) {
  const records::SampleRecord& fields = sample.fields;
  Accounted* thread = accounted_as_running(fields);
  if (thread == nullptr) return;
  const u64 period = longest_period(run_.events[fields.event], fields.period);
  if (const u64 time = thread->account.take_running_time(now_, period); time > 0) {
    output_.pass_running(sample, time);
  }
  Sighting& last = thread->last_sample;
  last.seen.stack.assign(sample.stack.begin(), sample.stack.end());
  last.seen.truncation = sample.truncation;
  last.time = fields.time;
  last.interval = period;
}

void WallStage::take_sighting(const profile::Sample& sample) {
  const records::SampleRecord& fields = sample.fields;
  Accounted* thread = accounted(fields.tid);
  if (thread == nullptr) return;
  const records::StateNote note = records::decode_state(fields.raw);
  if (note.role == records::Role::holder) return take_holder(sample, note);
  Whereabouts seen =
      whereabouts_of(note.state, fields.user_stack.empty() ? WaitCauses::Stack() : sample.stack,
                     sample.truncation);
  const u64 start = fields.time - fields.weight_bits;
  // Any other look is torn, and would teach the causes something false.
  if (!thread->account.state() || thread->account.has_been_blocked_since(start)) {
    seen.wait = causes_.of_look(fields.pid, note.wait, seen.stack);
  }
  thread->account.sight(std::move(seen), start, now_, fields.period);
}

void WallStage::take_holder(const profile::Sample& sample, records::StateNote note) {
  const records::SampleRecord& fields = sample.fields;
  const u64 start = fields.time - fields.weight_bits;
  const Accounted* waiter = accounted(note.waiter);
  if (waiter == nullptr || !waiter->account.has_been_blocked_since(start)) return;
  const u64 held_since =
      holders_.note_hold(waiter->thread.pid, note.wait, note.waiter, fields.tid, start);
  note.is_deadlock = holders_.is_deadlocked(note.waiter);
  if (note.wait.kind == records::WaitKind::join && !note.is_deadlock) return;
  // A look stands for the time since the last, whether or not the wait is that old: it is the one
  // that happened to fall into a wait. But a thread that was thought parked is seldom looked at.
  constexpr u64 longest_beyond_wait = 5'000'000;
  const u64 time = std::min(fields.period, now_ - waiter->account.since() + longest_beyond_wait);
  const Accounted& holder = *accounted(fields.tid);
  output_.make(holder.thread, doings_of_holder(holder, sample, held_since), note, time, now_);
}

Whereabouts WallStage::doings_of_holder(const Accounted& holder, const profile::Sample& look,
                                        u64 held_since) const {
  const TimeAccount& account = holder.account;
  if (account.has_been_blocked_since(look.fields.time - look.fields.weight_bits)) {
    if (!look.fields.user_stack.empty()) {
      return whereabouts_of(ThreadState::blocked, look.stack, look.truncation);
    }
    // It has been woken, perhaps to take this very lock.
    const Whereabouts* wait = account.present_wait();
    if (wait == nullptr || wait->wait.kind >= records::WaitKind::futex)
      return {ThreadState::runnable};
    return whereabouts_of(ThreadState::runnable, wait->stack, wait->truncation);
  }
  const bool is_preempted = account.state() == ThreadState::runnable;
  // The look itself may have taken its CPU.
  constexpr u64 time_for_a_round_of_looks = 100'000;
  const ThreadState state = is_preempted && account.since() + time_for_a_round_of_looks < now_
                                ? ThreadState::runnable
                                : ThreadState::running;
  if (const Whereabouts* stopped = account.present_wait(); is_preempted && stopped != nullptr) {
    return whereabouts_of(state, stopped->stack, stopped->truncation);
  }
  const Sighting& last = holder.last_sample;
  // Samples of several streams come unevenly.
  const bool is_fresh = last.time + 4 * last.interval >= (is_preempted ? account.since() : now_);
  return last.time >= held_since && is_fresh
             ? whereabouts_of(state, last.seen.stack, last.seen.truncation)
             : Whereabouts{state};
}

void WallStage::take_departure(const profile::Sample& sample) {
  constexpr unsigned rdi = 5;
  const records::SampleRecord& fields = sample.fields;
  Accounted* thread = accounted_as_running(fields);
  if (thread == nullptr) return;
  // The scheduler's frames would be the same for every wait.
  const auto [kernel, user] = split_at_user(sample.stack);
  if (user.empty() && run_.live) return;
  Whereabouts seen =
      whereabouts_of(ThreadState::blocked, user.empty() ? kernel : user, sample.truncation);
  const u64 argument =
      fields.user_registers[run_.architecture() == Architecture::x86_64 ? rdi : 0].value_or(0);
  seen.wait =
      causes_.of_departure(fields.pid, argument, run_.live ? WaitCauses::Stack() : kernel, user);
  thread->account.depart(std::move(seen), fields.period);
}

void WallStage::take_waking(const profile::Sample& sample) {
  // In the flags that every tracepoint has: it fired in an interrupt, on top of any thread at all.
  constexpr size_t flags_offset = 2;
  constexpr u8 in_interrupt = 0x08 | 0x10 | 0x40;
  const Bytes raw = sample.fields.raw;
  if (events_.woken_tid_offset == 0 || raw.size() < sizeof(i32) ||
      events_.woken_tid_offset > raw.size() - sizeof(i32)) {
    return;
  }
  Accounted* woken = accounted(load<i32>(&raw[events_.woken_tid_offset]));
  if (woken == nullptr || !woken->account.wake(now_)) return;
  const Whereabouts* wait = woken->account.present_wait();
  const Accounted* waker = accounted(sample.fields.tid);
  const WaitCauses::Stack stack = split_at_user(sample.stack).second;
  if (wait == nullptr || wait->wait.has_holder || wait->wait.kind == records::WaitKind::join ||
      waker == nullptr || stack.empty() || (raw[flags_offset] & in_interrupt) != 0) {
    return;
  }
  output_.make(waker->thread, whereabouts_of(ThreadState::running, stack, sample.truncation),
               {.role = records::Role::waker, .wait = wait->wait, .waiter = woken->thread.tid},
               now_ - woken->account.since(), now_);
}

void WallStage::follow(const records::SideBand& record) {
  if (events_.is_stored || record.time == 0) return;
  now_ = std::max(now_, record.time);
  const auto* task = record.as<records::TaskRecord>();
  const auto* comm = record.as<records::CommRecord>();
  if (records::is_switch(record.type())) {
    follow_switch(record.record);
  } else if (record.type() == RecordType::fork && !task->already_running) {
    if (accounted(task->tid) == nullptr) accounts_.erase(task->tid);
    const bool is_heir = run_.events.front().attr.inherit && accounted(task->parent_tid) != nullptr;
    if (is_heir || !run_.has_bystanders) births_[task->tid] = now_;
  } else if (record.type() == RecordType::exit) {
    births_.erase(task->tid);
    holders_.forget(task->tid);
    if (Accounted* thread = accounted(task->tid)) {
      thread->account.settle(now_, true);
      thread->ended = now_;
    }
  } else if (comm != nullptr && comm->exec) {
    // The stacks that are held back are of the program that is about to go.
    Accounted* thread = accounted(comm->tid);
    if (thread != nullptr) thread->account.settle(now_, true);
    if (thread != nullptr || !run_.has_bystanders || accounts_.empty()) {
      open_account({comm->pid, comm->tid}, now_, ThreadState::running);
    }
  }
  advance_to(now_);
}

void WallStage::follow_switch(records::Record record) {
  const records::SampleId id = decoder_.decode_sample_id(record);
  const bool leaves = (record.misc() & PERF_RECORD_MISC_SWITCH_OUT) != 0;
  if (id.tid > 0 && !accounts_.contains(id.tid)) {
    const auto birth = births_.find(id.tid);
    if (birth == births_.end() && run_.has_bystanders) return;
    open_account({id.pid, id.tid}, birth != births_.end() ? birth->second : now_,
                 leaves ? ThreadState::running : ThreadState::runnable);
    births_.erase(id.tid);
  }
  Accounted* thread = accounted(id.tid);
  if (thread == nullptr) return;
  if (leaves) {
    thread->account.switch_out(now_, (record.misc() & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0);
  } else {
    if (thread->account.state() == ThreadState::blocked) holders_.note_wake_up(id.tid, now_);
    thread->account.switch_in(now_);
  }
}

void WallStage::open_account(records::ThreadId thread, u64 start,
                             std::optional<ThreadState> state) {
  const auto bill = [this, thread](const Whereabouts& where, u64 nanoseconds, u64 end) {
    end = std::min(end, now_);
    // Short waits are billed together, once they are over.
    const Accounted* known = accounted(thread.tid);
    const bool is_present = known != nullptr && known->account.state() == where.state;
    const u64 length = is_present ? end - std::min(end, known->account.since()) : 0;
    output_.make(thread, where, {.wait = where.wait, .lag = now_ - end, .wait_length = length},
                 nanoseconds, end);
  };
  accounts_.insert_or_assign(thread.tid, Accounted{thread, {start, state, bill}});
}

WallStage::Accounted* WallStage::accounted(i32 tid) {
  const auto known = accounts_.find(tid);
  return known == accounts_.end() || known->second.ended != 0 ? nullptr : &known->second;
}

// The idle task is no thread.
WallStage::Accounted* WallStage::accounted_as_running(const records::SampleId& thread) {
  if (thread.tid > 0 && !accounts_.contains(thread.tid)) {
    open_account({thread.pid, thread.tid}, now_, ThreadState::running);
  }
  return accounted(thread.tid);
}

void WallStage::advance_to(u64 time) {
  if (time - last_settling_ < time_between_settlings) return;
  last_settling_ = time;
  erase_if(accounts_, [time](const auto& entry) {
    return entry.second.ended != 0 && time - entry.second.ended > time_after_exit;
  });
  // Thousands of parked threads must not fill the recording.
  const u64 longest_piece = std::max<u64>(1'000'000'000, accounts_.size() * 5'000'000);
  for (auto& [tid, thread] : accounts_) {
    if (thread.ended == 0) thread.account.settle(time, false, longest_piece);
  }
}

void WallStage::finish() {
  for (auto& [tid, thread] : accounts_) {
    if (thread.ended == 0) thread.account.settle(now_, true);
  }
}

}  // namespace hotline::ingest
