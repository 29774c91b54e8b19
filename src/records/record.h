#pragma once

#include <linux/perf_event.h>

#include "base/bytes.h"

namespace hotline::records {

// Spelled out here, because recordings come from newer kernels than this machine's headers.
enum class RecordType : u32 {
  // Written by the kernel.
  mmap = 1,
  lost = 2,
  comm = 3,
  exit = 4,
  throttle = 5,
  unthrottle = 6,
  fork = 7,
  read = 8,
  sample = 9,
  mmap2 = 10,
  aux = 11,
  itrace_start = 12,
  lost_samples = 13,
  context_switch = 14,
  context_switch_cpu_wide = 15,
  namespaces = 16,
  ksymbol = 17,
  bpf_event = 18,
  cgroup = 19,
  text_poke = 20,
  aux_output_hw_id = 21,
  callchain_deferred = 22,
  // Written by the recorder. These have no sample id, and so no time.
  header_attr = 64,
  header_event_type = 65,
  header_tracing_data = 66,
  header_build_id = 67,
  finished_round = 68,
  id_index = 69,
  auxtrace_info = 70,
  auxtrace = 71,
  auxtrace_error = 72,
  thread_map = 73,
  cpu_map = 74,
  stat_config = 75,
  stat = 76,
  stat_round = 77,
  event_update = 78,
  time_conv = 79,
  header_feature = 80,
  compressed = 81,
  finished_init = 82,
  compressed2 = 83,
};

constexpr bool is_switch(RecordType type) {
  return type == RecordType::context_switch || type == RecordType::context_switch_cpu_wide;
}

// Who was running. The values are those of PERF_RECORD_MISC_CPUMODE_MASK.
enum class CpuMode : u8 { unknown, kernel, user, hypervisor, guest_kernel, guest_user };

// One whole record in this machine's byte order, at any alignment. It owns nothing. Whoever makes
// one has checked that size() is at least a header's, and that so many bytes are there.
class Record {
 public:
  static constexpr size_t header_size = sizeof(perf_event_header);
  static constexpr size_t max_size = 0xffff;

  Record() = default;
  explicit Record(const u8* start) : start_(start) {}

  RecordType type() const { return RecordType{header().type}; }
  u16 misc() const { return header().misc; }
  size_t size() const { return header().size; }
  bool from_kernel() const { return type() < RecordType::header_attr; }

  CpuMode cpu_mode() const {
    const auto mode = CpuMode{static_cast<u8>(misc() & PERF_RECORD_MISC_CPUMODE_MASK)};
    return mode <= CpuMode::guest_user ? mode : CpuMode::unknown;
  }

  Bytes bytes() const { return {start_, size()}; }
  Bytes body() const { return bytes().subspan(header_size); }

 private:
  perf_event_header header() const { return load<perf_event_header>(start_); }

  const u8* start_ = nullptr;
};

// Each record's place depends on the size of the one before, so a walk waits for one read after
// another. Sizes mostly repeat, and with a branch on that, the processor runs ahead.
class SizeGuess {
 public:
  size_t confirmed(size_t size) {
    // The empty statements keep the compiler from seeing that the result is always `size`.
    size_t copy = size;
    asm("" : "+r"(copy));
    if (copy != usual_) [[unlikely]] {
      asm volatile("");
      usual_ = size;
    }
    return usual_;
  }

 private:
  size_t usual_ = 0;
};

}  // namespace hotline::records
