#include "capture/waits/wait_watcher.h"

#include <random>

#include <fcntl.h>
#include <fmt/format.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/monotonic_time.h"
#include "base/process_memory.h"
#include "base/string_tools.h"
#include "base/unsignalled_thread.h"
#include "capture/opening/perf_event.h"
#include "capture/registers.h"
#include "capture/system/system_files.h"
#include "capture/waits/system_call.h"
#include "records/encoder.h"
#include "records/thread_state.h"

namespace hotline::capture {
namespace {

using records::ThreadState;

constexpr u32 blocked_stack_size = 32 << 10;
constexpr std::chrono::milliseconds pause_with_all_parked{50};
// A wait that lasts this many looks has its exact length, and more would add nothing.
constexpr u32 looks_told_of_one_wait = 8;
// With all threads parked there would be no records, and so no sign that time passes.
constexpr u64 longest_silence = 100'000'000;
constexpr size_t most_open_files = 128;

}  // namespace

records::Event WaitWatcher::event(const records::Event& timer) {
  constexpr u64 shared_fields = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD;
  records::Event event = dummy_event();
  event.is_evidence = true;
  perf_event_attr& attr = event.attr;
  attr.sample_id_all = 1;
  attr.read_format = timer.attr.read_format;
  attr.sample_type = (timer.attr.sample_type & shared_fields) | PERF_SAMPLE_PERIOD |
                     PERF_SAMPLE_RAW | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_REGS_USER |
                     PERF_SAMPLE_STACK_USER;
  attr.sample_regs_user =
      registers_named(host_architecture() == Architecture::arm64 ? "sp,pc" : "sp,ip");
  attr.sample_stack_user = blocked_stack_size;
  return event;
}

WaitWatcher::WaitWatcher(const records::RunDescription& run, Notices& notices)
    : event_(run.events.back()),
      mean_pause_(run.look_pause),
      decoder_(run.events),
      notices_(notices),
      stack_(blocked_stack_size),
      thread_(thread_without_signals<std::jthread>(
          [this](const std::stop_token& stop) { this->run(stop); })) {}

void WaitWatcher::watch(records::ThreadId thread) {
  const std::lock_guard lock(mutex_);
  schedule_.note_activity(thread, monotonic_time());
  sleeper_.notify_one();
}

void WaitWatcher::follow(records::Batch batch) {
  const std::lock_guard lock(mutex_);
  const u64 now = monotonic_time();
  const bool all_were_parked = !schedule_.has_active_threads();
  for (const records::Record record : batch) {
    if (records::is_switch(record.type())) {
      const records::SampleId id = decoder_.decode_sample_id(record);
      if (id.tid > 0) schedule_.note_activity({id.pid, id.tid}, now);
    } else if (record.type() == records::RecordType::exit) {
      exited_.push_back(records::decode_task(record).tid);
      schedule_.forget(exited_.back());
    }
  }
  if (all_were_parked && schedule_.has_active_threads()) sleeper_.notify_one();
}

void WaitWatcher::collect(ByteBuffer& records) {
  const std::lock_guard lock(mutex_);
  append_bytes(records, sightings_);
  sightings_.clear();
}

// Looks at fixed times would keep meeting a periodic program in one place.
void WaitWatcher::run(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "hotline-waits");
  // With slack, the kernel would wake this thread along with the target's own timers.
  prctl(PR_SET_TIMERSLACK, 1);
  std::minstd_rand random(std::random_device{}());
  std::uniform_real_distribution jitter(0.5, 1.5);
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const std::vector<records::ThreadId> turns = schedule_.take_turns(monotonic_time());
    for (const i32 tid : std::exchange(exited_, {})) watched_.erase(tid);
    lock.unlock();
    for (const records::ThreadId thread : turns) look_at(thread);
    lock.lock();
    const bool all_are_parked = !schedule_.has_active_threads();
    sleeper_.wait_for(lock, stop,
                      (all_are_parked ? pause_with_all_parked : mean_pause_) * jitter(random),
                      [&] { return all_are_parked && schedule_.has_active_threads(); });
  }
}

std::string WaitWatcher::read_file_of(i32 tid, std::string_view name, Descriptor& kept) {
  if (!kept) {
    if (++open_files_ > most_open_files) {
      for (auto& [other, watched] : watched_) watched.call_file = {}, watched.turns_file = {};
      open_files_ = 1;
    }
    kept = Descriptor(open(fmt::format("/proc/{}/{}", tid, name).c_str(), O_RDONLY | O_CLOEXEC));
  }
  std::array<char, 256> buffer{};
  const ssize_t length = pread(kept.get(), buffer.data(), buffer.size(), 0);
  if (length <= 0) kept = {};
  return std::string(trim({buffer.data(), static_cast<size_t>(std::max<ssize_t>(length, 0))}));
}

void WaitWatcher::note_refusal(i32 tid) {
  if (status_letter(tid) == 0 || status_letter(tid) == 'Z') return;
  notices_.set("unreadable waits", Severity::warning,
               "some threads may not be read, so their waits have true lengths but no stacks or "
               "causes; launch the program under hotline, or run as root");
}

// The longer a look takes, the fewer short waits last through it. So all that can comes before its
// start or after its end.
void WaitWatcher::look_at(records::ThreadId thread) {
  const i32 tid = thread.tid;
  Watched& watched = watched_[tid];
  const std::string turns = read_file_of(tid, "schedstat", watched.turns_file);
  Look look{thread, monotonic_time()};
  const std::string line = read_file_of(tid, "syscall", watched.call_file);
  // Any user may read the state.
  const char letter = line.empty() ? status_letter(tid) : '-';
  if (letter == 0 || letter == 'Z') {
    watched_.erase(tid);
    return;
  }
  if (line.empty()) note_refusal(tid);
  const u64 previous = std::exchange(watched.last_look, look.start);
  look.interval =
      previous != 0 ? look.start - previous : std::chrono::nanoseconds(mean_pause_).count();
  look.call = parse_system_call(line);
  look.is_blocked = line.empty() ? letter != 'R' : look.call.has_value();

  const bool is_same = std::exchange(watched.text, line + letter + turns) == line + letter + turns;
  watched.repeats = is_same ? watched.repeats + 1 : 0;
  const bool is_news =
      watched.repeats < looks_told_of_one_wait || look.start > last_sighting_ + longest_silence;
  DescribedWait described;
  std::optional<records::ThreadId> holder;
  const Bytes stack = is_news ? copy_stack(look) : Bytes();
  if (look.call && (is_news || look.call->number == SYS_futex)) {
    described = describe_wait(tid, *look.call);
  }
  records::Wait& wait = described.wait;
  if (wait.kind == records::WaitKind::futex) holder = owners_.examine(thread, *look.call, wait);
  const u64 end = monotonic_time();
  watched.waits_for_holder = holder.has_value();

  if (is_news) {
    if (described.subject.starts_with("socket:[")) {
      described.subject = sockets_.name_of(tid, described.link, described.subject);
    }
    const std::string text = fmt::format("{} {}", wait.text, described.subject);
    records::StateNote note{look.is_blocked ? ThreadState::blocked : ThreadState::runnable};
    note.wait = wait;
    note.wait.text = trim(text);
    tell(look, note, stack, end);
  }
  // A join matters only as a link in a deadlock.
  if (holder && (wait.kind != records::WaitKind::join || watched_[holder->tid].waits_for_holder)) {
    look_at_holder(*holder, look, wait);
  }
  const std::lock_guard lock(mutex_);
  if (!is_same) schedule_.note_activity(thread, end);
  if (is_same && look.is_blocked) schedule_.note_stillness(tid);
}

void WaitWatcher::look_at_holder(records::ThreadId holder, const Look& waiter, records::Wait wait) {
  Look look{holder, waiter.start, waiter.interval};
  look.call =
      parse_system_call(read_file_of(holder.tid, "syscall", watched_[holder.tid].call_file));
  const Bytes stack = copy_stack(look);
  tell(look,
       {.state = look.call ? ThreadState::blocked : ThreadState::runnable,
        .role = records::Role::holder,
        .wait = wait,
        .waiter = waiter.thread.tid},
       stack, monotonic_time());
}

Bytes WaitWatcher::copy_stack(const Look& look) {
  if (!look.call) return {};
  const ssize_t copied = read_process_memory(look.thread.tid, look.call->stack_pointer, stack_);
  if (copied < 0 && errno == EPERM) note_refusal(look.thread.tid);
  return Bytes(stack_).first(align_down(std::max<ssize_t>(copied, 0), sizeof(u64)));
}

void WaitWatcher::tell(const Look& look, const records::StateNote& note, Bytes stack, u64 end) {
  records::SampleRecord sighting;
  sighting.id = event_.ids.front();
  sighting.pid = look.thread.pid;
  sighting.tid = look.thread.tid;
  sighting.mode = records::CpuMode::user;
  sighting.period = look.interval;
  last_sighting_ = sighting.time = end;
  sighting.weight_bits = end - look.start;
  std::array<u64, 2> registers{};
  if (!stack.empty()) {
    registers = {look.call->stack_pointer, look.call->program_counter};
    sighting.ip = ProcessAddress(look.call->program_counter);
    sighting.user_registers = {
        look.call->may_be_32_bit() ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64,
        event_.attr.sample_regs_user, PackedArray<u64>(std::span<const u64>(registers))};
    sighting.user_stack = stack;
  }
  const ByteBuffer raw = records::encode_state(note);
  sighting.raw = raw;
  const std::lock_guard lock(mutex_);
  records::Encoder(event_, sightings_).sample(sighting);
}

}  // namespace hotline::capture
