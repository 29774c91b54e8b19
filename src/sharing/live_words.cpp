#include "sharing/live_words.h"

#include <array>

#include "base/monotonic_time.h"
#include "base/process_memory.h"

namespace hotline::sharing {
namespace {

constexpr size_t most_probes = 1 << 16;
constexpr u32 keeps_that_outweigh_a_change = 16;

std::optional<u64> read_live_word(i32 tid, u64 address, u8 size) {
  std::array<u8, sizeof(u64)> bytes{};
  if (read_process_memory(tid, address, std::span(bytes).first(size)) != size) return std::nullopt;
  return std::bit_cast<u64>(bytes);
}

}  // namespace

std::optional<u64> LiveWords::read(const profile::Sample& sample, u32 load, u64 address, u8 size) {
  if (probes_.size() > most_probes) probes_.clear();
  const i32 tid = sample.fields.tid;
  Probe& probe = probes_[{sample.leaf(), tid, load}];
  std::optional<u64> value = read_live_word(tid, address, size);
  if (!value) {
    // The thread has ended, or the memory is gone.
    if (probe.address == address) value = probe.value;
  } else if (sample.fields.time > probe.read_time ||
             (probe.address == address && probe.value != value)) {
    const u64 now = monotonic_time();
    if (probe.read_time != 0) {
      const bool is_kept =
          (probe.address == address ? value : read_live_word(tid, probe.address, size)) ==
          probe.value;
      ++(is_kept ? probe.kept : probe.changed);
      if (!is_kept) probe.change_time = now;
    }
    probe.address = address;
    probe.value = *value;
    probe.read_time = now;
  }
  const bool is_steady = probe.kept > keeps_that_outweigh_a_change * probe.changed &&
                         sample.fields.time > probe.change_time;
  return is_steady ? value : std::nullopt;
}

}  // namespace hotline::sharing
