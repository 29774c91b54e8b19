#include "ingest/stored_chains.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "ingest/chain_marks.h"
#include "records/encoder.h"
#include "records/event_stacks.h"
#include "records/thread_state.h"

namespace hotline::ingest {
namespace {

u64 context_marker_of(records::CpuMode mode) {
  switch (mode) {
    case records::CpuMode::kernel:
      return PERF_CONTEXT_KERNEL;
    case records::CpuMode::hypervisor:
      return PERF_CONTEXT_HV;
    case records::CpuMode::guest_kernel:
      return PERF_CONTEXT_GUEST_KERNEL;
    case records::CpuMode::guest_user:
      return PERF_CONTEXT_GUEST_USER;
    default:
      return PERF_CONTEXT_USER;
  }
}

void encode_chain(const profile::Sample& sample, std::vector<u64>& chain) {
  chain.clear();
  u64 context = 0;
  for (const auto& [frame, address] : sample.stack) {
    if (binary::ModuleTable::is_runtime(frame.module)) continue;
    const u64 marker = context_marker_of(frame.mode);
    if (address.value == truncated_address)
      chain.insert(chain.end(), sample.truncation, context = marker);
    if (marker != context) chain.push_back(context = marker);
    if (frame.is_signal) chain.push_back(marker);
    chain.push_back(address.value);
  }
}

}  // namespace

records::Event stored_event(const records::Event& sampled, bool keep_registers) {
  records::Event stored = sampled;
  if (!sampled.has(PERF_SAMPLE_STACK_USER)) return stored;
  perf_event_attr& attr = stored.attr;
  attr.sample_type = (attr.sample_type | PERF_SAMPLE_CALLCHAIN) & ~u64{PERF_SAMPLE_STACK_USER};
  attr.sample_stack_user = 0;
  attr.exclude_callchain_user = 0;
  attr.sample_max_stack = records::unlimited_chain;
  attr.size = std::max<u32>(attr.size, PERF_ATTR_SIZE_VER5);
  if (sampled.has_states()) attr.sample_type |= PERF_SAMPLE_RAW | PERF_SAMPLE_PERIOD;
  if (!keep_registers) {
    attr.sample_type &= ~u64{PERF_SAMPLE_REGS_USER};
    attr.sample_regs_user = 0;
  }
  return stored;
}

u64 stored_time_of(const records::SampleRecord& sample, const records::Event& event) {
  return sample.time + (event.has_states() ? records::decode_state(sample.raw).lag : 0);
}

ChainWriter::ChainWriter(std::span<const records::Event> sampled, bool keep_registers)
    : sampled_(sampled.begin(), sampled.end()), decoder_(sampled_) {
  for (const records::Event& event : sampled) {
    stored_.push_back(stored_event(event, keep_registers));
  }
}

Bytes ChainWriter::as_sampled(const profile::Sample& sample) {
  constexpr u64 before_address =
      PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  const Bytes bytes = sample.record.bytes();
  const u64 address = sample.fields.data_address.value;
  if (address == 0) return bytes;
  const u64 fields_before = sampled_[sample.fields.event].attr.sample_type & before_address;
  record_.assign(bytes.begin(), bytes.end());
  std::memcpy(
      &record_[records::Record::header_size + std::popcount(fields_before) * sizeof address],
      &address, sizeof address);
  return record_;
}

Bytes ChainWriter::record_of(const profile::Sample& sample) {
  if (!sample.first_of_record) return {};
  // The sample's own fields may be those of another counter in the group.
  decoder_.decode_sample(sample.record, fields_);
  if (!sampled_[fields_.event].has(PERF_SAMPLE_STACK_USER)) return as_sampled(sample);

  encode_chain(sample, chain_);
  fields_.data_address = sample.fields.data_address;
  if (sampled_[sample.fields.event].has_states()) {
    fields_ = sample.fields;
    fields_.time = stored_time_of(fields_, sampled_[fields_.event]);
  } else if (sampled_[fields_.event].stream) {
    fields_.period = sample.fields.period;
    fields_.misc = sample.fields.misc;
  }
  fields_.callchain = PackedArray<u64>(std::span<const u64>(chain_));
  record_.clear();
  records::Encoder(stored_[fields_.event], record_).sample(fields_);
  return record_;
}

}  // namespace hotline::ingest
