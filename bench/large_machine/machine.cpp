#include "large_machine/machine.h"

#include <bit>
#include <utility>

#include <fmt/format.h>

namespace hotline::bench {
namespace {

constexpr u64 second = 1'000'000'000;
constexpr u64 processes_in_a_slice = 500 * Machine::slice_nanoseconds / second;
constexpr u64 slices_between_drifts = 9;  // So all 100,000 stacks are renewed about hourly.

constexpr i32 lasting_threads = 10'000;
constexpr i32 most_real_pids = 1 << 22;
constexpr i32 launcher_pid = most_real_pids + 1;
constexpr i32 first_service_pid = launcher_pid + 1;
constexpr i32 first_short_lived_pid = first_service_pid + lasting_threads;

// Places in the sampled registers of x86-64.
constexpr size_t stack_pointer = 7;
constexpr size_t instruction_pointer = 8;

// Each process has its program elsewhere.
u64 base_of(i32 pid) { return 0x5500'0000'0000 + (static_cast<u64>(pid) << 12); }

const records::Event* stream_among(std::span<const records::Event> events,
                                   records::StackStream::Role role) {
  const auto found = std::ranges::find_if(events, [role](const records::Event& event) {
    return event.stream && event.stream->role == role;
  });
  return found != events.end() ? &*found : nullptr;
}

}  // namespace

Machine::Machine(std::span<const records::Event> events, Workload& workload, SyntheticRings& rings)
    : event_(events.front()),
      deep_(stream_among(events, records::StackStream::Role::deep)),
      backstop_(stream_among(events, records::StackStream::Role::backstop)),
      workload_(workload),
      rings_(rings),
      encoder_(event_, encoded_),
      stack_copy_(event_.attr.sample_stack_user / sizeof(u64)),
      period_(second / event_.attr.sample_freq),
      burst_(std::max<u64>(1, slice_nanoseconds / period_)) {}

Machine::Task Machine::lasting_thread(i32 number) {
  const size_t program = number % Workload::services;
  return {program, static_cast<i32>(first_service_pid + program), first_service_pid + number};
}

records::SampleId Machine::id_of(const Task& task, u64 time) const {
  return {.pid = task.pid, .tid = task.tid, .cpu = static_cast<i32>(cpu_), .time = time};
}

template <typename Emit>
void Machine::encode_start(const Task& task, const Emit& emit) {
  const records::SampleId id = id_of(task, now_);
  const i32 parent = task.tid == task.pid ? launcher_pid : task.pid;
  encoder_.fork({task.pid, parent, task.tid, parent, now_}, id);
  emit();
  if (task.tid != task.pid) return;
  encoder_.comm({task.pid, task.tid, true, fmt::format("program{}", task.program)}, id);
  emit();
  for (records::MmapRecord mapping : workload_.mappings(task.program)) {
    mapping.pid = mapping.tid = task.pid;
    mapping.start = mapping.start + base_of(task.pid);
    encoder_.mmap(mapping, id);
    emit();
  }
}

ByteBuffer Machine::describe_services() {
  for (i32 thread = 0; thread < lasting_threads; ++thread) {
    encode_start(lasting_thread(thread), [this] { ++records_; });
  }
  bytes_ += encoded_.size();
  return std::exchange(encoded_, {});
}

void Machine::run_one_slice() {
  now_ += slice_nanoseconds;
  for (u64 process = 0; process < processes_in_a_slice; ++process) run_short_lived_process();
  if (event_.attr.context_switch != 0) switch_every_cpu();
  while (samples_ < nanoseconds() * cpus / period_) {
    run(lasting_thread(static_cast<i32>(workload_.random_below(lasting_threads))));
    cpu_ = (cpu_ + 1) % cpus;
  }
  if (nanoseconds() / slice_nanoseconds % slices_between_drifts == 0) workload_.drift();
}

// Each thread blocks at the end of its slice.
void Machine::switch_every_cpu() {
  constexpr std::array<u8, 8> other_thread{};
  const auto emit_switch = [&](const Task& task, u16 misc, u64 time) {
    encoder_.other(records::RecordType::context_switch_cpu_wide, misc, other_thread,
                   id_of(task, time));
    emit();
  };
  for (u64 turn = 1; turn <= cpus; ++turn, cpu_ = (cpu_ + 1) % cpus) {
    const Task task = lasting_thread(static_cast<i32>(workload_.random_below(lasting_threads)));
    emit_switch(task, 0, now_);
    while (samples_ <
           ((nanoseconds() - slice_nanoseconds) * cpus + turn * slice_nanoseconds) / period_) {
      run(task);
    }
    emit_switch(task, PERF_RECORD_MISC_SWITCH_OUT, now_ + slice_nanoseconds - 1);
  }
}

void Machine::run_short_lived_process() {
  const auto pid = static_cast<i32>(first_short_lived_pid + processes_started_++ % most_real_pids);
  const Task task{Workload::services + workload_.random_below(Workload::tools), pid, pid};
  encode_start(task, [this] { emit(); });
  run(task);
  const u64 end = now_ + slice_nanoseconds - 1;
  encoder_.exit({pid, launcher_pid, pid, launcher_pid, end}, id_of(task, end));
  emit();
  cpu_ = (cpu_ + 1) % cpus;
}

void Machine::run(const Task& task) {
  // The CPUs' timers are not in step.
  const u64 phase = 1 + cpu_ * 7919 % (slice_nanoseconds / burst_ - 2);
  // This thread stands in for 256 kernels, and must leave the machine to the work that is measured.
  stacks_.resize(burst_);
  for (const Workload::Stack*& stack : stacks_) {
    stack = &workload_.random_stack(task.program);
    __builtin_prefetch(stack);
    __builtin_prefetch(&stack->addresses.back());
  }
  for (u64 sample = 0; sample < burst_; ++sample) {
    const u64 time = now_ + phase + sample * period_;
    if (deep_ != nullptr) {
      emit_in_streams(task, stacks_[sample]->frames(), time);
    } else {
      encode_sample(event_, task, stacks_[sample]->frames(), time);
      emit();
    }
  }
  samples_ += burst_;
}

// No stack is deep, so every stream's copy is as small as the shallow one's.
void Machine::emit_in_streams(const Task& task, std::span<const u32> stack, u64 time) {
  const auto is_due = [this](const records::Event* stream) {
    return workload_.random_below(event_.attr.sample_freq) < stream->stream->frequency;
  };
  encode_sample(is_due(deep_) ? *deep_ : event_, task, stack, time);
  rings_.write_copy(cpu_, encoded_);
  encoded_.clear();
  if (backstop_ == nullptr || !is_due(backstop_)) return;
  encode_sample(*backstop_, task, stack, time);
  emit();
}

void Machine::encode_sample(const records::Event& event, const Task& task,
                            std::span<const u32> stack, u64 time) {
  const u64 base = base_of(task.pid);
  records::SampleRecord& sample = sample_;
  static_cast<records::SampleId&>(sample) = id_of(task, time);
  sample.mode = records::CpuMode::user;
  sample.ip = ProcessAddress(base + stack.front());
  sample.id = event.ids.front();
  sample.period = event.stream ? second / event.stream->frequency : period_;
  if (event_.has(PERF_SAMPLE_STACK_USER)) {
    constexpr size_t frame_words = Workload::frame_bytes / sizeof(u64);
    for (size_t caller = 1; caller < stack.size(); ++caller) {
      stack_copy_.at(caller * frame_words - 1) = base + stack[caller];
    }
    registers_[stack_pointer] = 0x7ffd'0000'0000;
    registers_[instruction_pointer] = sample.ip.value;
    const u64 mask = event_.attr.sample_regs_user;
    const std::span<const u64> values = std::span(registers_).first(std::popcount(mask));
    sample.user_registers = {PERF_SAMPLE_REGS_ABI_64, mask, PackedArray<u64>(values)};
    sample.user_stack = PackedArray<u64>(stack_copy_).bytes();
  } else if (event_.has(PERF_SAMPLE_CALLCHAIN)) {
    for (size_t frame = 0; frame < stack.size(); ++frame) chain_[1 + frame] = base + stack[frame];
    sample.callchain = PackedArray<u64>(std::span(chain_).first(1 + stack.size()));
  }
  encoder_.sample(sample);
}

void Machine::emit() {
  rings_.write(cpu_, encoded_);
  ++records_;
  bytes_ += encoded_.size();
  encoded_.clear();
}

}  // namespace hotline::bench
