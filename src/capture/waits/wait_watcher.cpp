#include "capture/waits/wait_watcher.h"

#include <random>

#include <fmt/format.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/error.h"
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
constexpr std::chrono::microseconds mean_pause{1000};
constexpr int pauses_with_all_parked = 5;
// A wait that lasts this many looks has its exact length, and more would add nothing.
constexpr u32 looks_told_of_one_wait = 8;
// With all threads parked there would be no records, and so no sign that time passes.
constexpr u64 longest_silence = 100'000'000;
constexpr size_t most_looks_remembered = 1 << 16;

}  // namespace

records::Event WaitWatcher::event(const records::Event& timer) {
  constexpr u64 shared_fields = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD;
  records::Event event = dummy_event();
  // No other event will have this one's id.
  const Opened trial = open_event(event, {.tid = Place::self});
  if (!trial.descriptor)
    throw Error("cannot open an event for waits: " + errno_text(trial.failure));
  event.ids = {id_of(trial.descriptor)};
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
      decoder_(run.events),
      notices_(notices),
      stack_(blocked_stack_size),
      thread_(thread_without_signals<std::jthread>(
          [this](const std::stop_token& stop) { this->run(stop); })) {}

void WaitWatcher::watch(records::ThreadId thread) {
  const std::lock_guard lock(mutex_);
  schedule_.note_activity(thread, monotonic_time());
}

void WaitWatcher::follow(records::Batch batch) {
  const std::lock_guard lock(mutex_);
  const u64 now = monotonic_time();
  for (const records::Record record : batch) {
    if (record.type() == records::RecordType::context_switch) {
      const records::SampleId id = decoder_.decode_sample_id(record);
      schedule_.note_activity({id.pid, id.tid}, now);
    } else if (record.type() == records::RecordType::exit) {
      schedule_.forget(records::decode_task(record).tid);
    }
  }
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
    lock.unlock();
    for (const records::ThreadId thread : turns) look_at(thread);
    lock.lock();
    const int pauses = schedule_.has_active_threads() ? 1 : pauses_with_all_parked;
    sleeper_.wait_for(lock, stop, mean_pause * pauses * jitter(random), [] { return false; });
  }
}

// `text` changes whenever the thread has run or woken.
bool WaitWatcher::is_worth_telling(records::ThreadId thread, LastLook& last, std::string text) {
  const bool is_same = text == last.text;
  last.repeats = is_same ? last.repeats + 1 : 0;
  last.text = std::move(text);
  if (!is_same) watch(thread);
  return last.repeats < looks_told_of_one_wait || last.time > last_sighting_ + longest_silence;
}

void WaitWatcher::note_refusal(i32 tid) {
  if (status_letter(tid) == 0 || status_letter(tid) == 'Z') return;
  notices_.set("unreadable waits", Severity::warning,
               "some threads may not be read, so their waits have true lengths but no stacks or "
               "causes; launch the program under hotline, or run as root");
}

void WaitWatcher::look_at(records::ThreadId thread) {
  if (last_looks_.size() > most_looks_remembered) last_looks_.clear();
  const i32 tid = thread.tid;
  LastLook& last = last_looks_[tid];
  // The longer a look takes, the fewer short waits last through it. So all else comes before it.
  const std::string turns = read_value(fmt::format("/proc/{}/schedstat", tid));
  const Lookup<Descriptor> file = open_regular_file(fmt::format("/proc/{}/syscall", tid));
  const u64 start = monotonic_time();
  const u64 previous = std::exchange(last.time, start);
  std::array<u8, 256> buffer{};
  const ssize_t length = file ? read(file->get(), buffer.data(), buffer.size()) : 0;
  const std::string line(trim(text_of(Bytes(buffer).first(std::max<ssize_t>(length, 0)))));
  // Any user may read the state.
  const char letter = line.empty() ? status_letter(tid) : '-';
  if (letter == 0 || letter == 'Z') {
    last_looks_.erase(tid);
    return;
  }
  if (!is_worth_telling(thread, last, line + letter + turns)) return;

  records::SampleRecord sighting;
  sighting.id = event_.ids.front();
  sighting.pid = thread.pid;
  sighting.tid = tid;
  sighting.mode = records::CpuMode::user;
  sighting.period = previous != 0 ? start - previous : std::chrono::nanoseconds(mean_pause).count();
  std::string wait;
  std::array<u64, 2> registers{};
  const std::optional<SystemCall> call = parse_system_call(line);
  const ssize_t copied = call ? read_process_memory(tid, call->stack_pointer, stack_) : 0;
  if (line.empty() || (copied < 0 && errno == EPERM)) note_refusal(tid);
  if (call) wait = describe_wait(tid, *call);
  last_sighting_ = sighting.time = monotonic_time();
  sighting.weight_bits = sighting.time - start;
  if (copied > 0) {
    registers = {call->stack_pointer, call->program_counter};
    sighting.ip = ProcessAddress(call->program_counter);
    sighting.user_registers = {
        call->may_be_32_bit() ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64,
        event_.attr.sample_regs_user, PackedArray<u64>(std::span<const u64>(registers))};
    sighting.user_stack = Bytes(stack_).first(align_down(copied, sizeof(u64)));
  }
  const bool is_blocked = line.empty() ? letter != 'R' : call.has_value();
  const ByteBuffer raw =
      records::encode_state({is_blocked ? ThreadState::blocked : ThreadState::runnable, wait});
  sighting.raw = raw;

  const std::lock_guard lock(mutex_);
  records::Encoder(event_, sightings_).sample(sighting);
}

}  // namespace hotline::capture
