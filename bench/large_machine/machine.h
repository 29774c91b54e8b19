#pragma once

#include <array>
#include <vector>

#include "base/monotonic_time.h"
#include "large_machine/synthetic_rings.h"
#include "large_machine/workload.h"
#include "records/encoder.h"

namespace hotline::bench {

// Writes the records of 256 busy CPUs, with 10,000 lasting threads and 500 short-lived processes a
// second. Its pids lie above all real ones.
class Machine {
 public:
  static constexpr size_t cpus = 256;
  static constexpr u64 slice_nanoseconds = 4'000'000;  // For which a thread keeps its CPU.

  // All three must outlive it.
  Machine(std::span<const records::Event> events, Workload& workload, SyntheticRings& rings);

  // The processes that run from the start.
  ByteBuffer describe_services();

  void run_one_slice();

  u64 nanoseconds() const { return now_ - start_; }
  u64 samples() const { return samples_; }
  u64 records() const { return records_; }
  u64 bytes() const { return bytes_; }

 private:
  struct Task {
    size_t program;
    i32 pid;
    i32 tid;
  };

  static Task lasting_thread(i32 number);
  void switch_every_cpu();
  void run_short_lived_process();
  void run(const Task& task);
  void emit_in_streams(const Task& task, std::span<const u32> stack, u64 time);
  void encode_sample(const records::Event& event, const Task& task, std::span<const u32> stack,
                     u64 time);
  template <typename Emit>
  void encode_start(const Task& task, const Emit& emit);
  records::SampleId id_of(const Task& task, u64 time) const;
  void emit();

  const records::Event& event_;
  const records::Event* deep_;  // Null unless there are streams of stacks.
  const records::Event* backstop_;
  Workload& workload_;
  SyntheticRings& rings_;
  ByteBuffer encoded_;
  records::Encoder encoder_;
  records::SampleRecord sample_;
  std::vector<const Workload::Stack*> stacks_;
  std::array<u64, 64> chain_{PERF_CONTEXT_USER};
  std::vector<u64> stack_copy_;
  std::array<u64, 64> registers_{};

  u64 period_;
  u64 burst_;  // The samples of one thread in a row.
  u64 start_ = monotonic_time();
  u64 now_ = start_;
  size_t cpu_ = 0;
  u64 processes_started_ = 0;
  u64 samples_ = 0;
  u64 records_ = 0;
  u64 bytes_ = 0;
};

}  // namespace hotline::bench
