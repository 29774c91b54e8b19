#pragma once

#include <bit>
#include <optional>

#include "base/address.h"
#include "records/event.h"
#include "records/record.h"

namespace hotline::records {

// In a call chain, values from here up are not addresses: they say whose frames follow.
constexpr u64 first_context_marker = static_cast<u64>(PERF_CONTEXT_MAX);
// The user frames come in a later record, and the next value is the cookie to join them by.
constexpr u64 deferred_context_marker = static_cast<u64>(-640);

// In the `misc` of a live sample, where the kernel uses no such bits: see StackStream. Each says
// that the shallow stream was off, and why. They are never stored.
constexpr u16 alone_for_switches = 1 << 8;
constexpr u16 alone_for_depth = 1 << 9;

// In branch_sample_type: a word of counters follows for each branch.
constexpr u64 branch_counters_option = u64{1} << 19;

// Who and when: the fields that samples share with the kernel's other records.
struct SampleId {
  static constexpr i32 unknown = -1;

  i32 pid = unknown;
  i32 tid = unknown;
  i32 cpu = unknown;
  u64 time = 0;
  u64 id = 0;
  u64 stream_id = 0;
};

struct BranchEntry {
  u64 from = 0;
  u64 to = 0;
  u64 flags = 0;

  bool mispredicted() const { return (flags & 1) != 0; }
  bool predicted() const { return (flags & 2) != 0; }
  // Since the previous branch; zero where the CPU does not count them.
  u16 cycles() const { return static_cast<u16>(flags >> 4); }
};

struct Registers {
  u64 abi = PERF_SAMPLE_REGS_ABI_NONE;
  u64 mask = 0;
  PackedArray<u64> values;

  bool empty() const { return values.empty(); }

  // `number` is the architecture's, from the kernel's asm/perf_regs.h.
  std::optional<u64> operator[](unsigned number) const {
    const u64 bit = u64{1} << number;
    if (empty() || (mask & bit) == 0) return std::nullopt;
    return values[std::popcount(mask & (bit - 1))];
  }
};

// A decoded SAMPLE record. Its arrays point into the record, and fields that the event does not
// sample keep these defaults.
struct SampleRecord : SampleId {
  EventIndex event = 0;
  u16 misc = 0;
  CpuMode mode = CpuMode::unknown;
  ProcessAddress ip;
  ProcessAddress data_address;
  u64 period = 1;        // The event's fixed period, where samples carry none.
  Bytes counter_values;  // See counter_readings().
  PackedArray<u64> callchain;
  Bytes raw;
  u64 branch_hardware_index = 0;
  PackedArray<BranchEntry> branches;  // Newest first.
  PackedArray<u64> branch_counters;
  Registers user_registers;
  Bytes user_stack;     // Only the valid bytes, from the stack pointer up.
  u64 weight_bits = 0;  // One weight, or three packed: see weight().
  u64 data_source = 0;
  u64 transaction = 0;
  Registers interrupt_registers;
  u64 physical_address = 0;
  u64 cgroup = 0;
  u64 data_page_size = 0;
  u64 code_page_size = 0;
  Bytes aux;
  // What follows this tag after the last field: see ingest/woven_records.h.
  static constexpr std::string_view woven_tag = "hotline/";
  Bytes woven;
  bool has_more_fields = true;  // The decoder's: those after `period` may not be the defaults.

  // The address is that of the instruction that caused the event, not of a later one.
  bool exact() const { return (misc & PERF_RECORD_MISC_EXACT_IP) != 0; }

  u64 weight(const Event& sampled) const {
    return sampled.has(PERF_SAMPLE_WEIGHT_STRUCT) ? static_cast<u32>(weight_bits) : weight_bits;
  }
};

}  // namespace hotline::records
