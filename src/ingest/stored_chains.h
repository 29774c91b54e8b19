#pragma once

#include <span>
#include <vector>

#include "profile/sample.h"
#include "records/decoder.h"

namespace hotline::ingest {

// The event as a recording has it once its stack copies have been replaced by call chains. One
// that copies no stack stays as it is. The user registers go with the copy, unless
// `keep_registers`.
records::Event stored_event(const records::Event& sampled, bool keep_registers = false);

// A wait is stored when it is known, which may be after its end: readers need records in order.
u64 stored_time_of(const records::SampleRecord& sample, const records::Event& event);

// Rewrites samples to match stored_event(), so that stack memory never reaches the disk.
class ChainWriter {
 public:
  explicit ChainWriter(std::span<const records::Event> sampled, bool keep_registers = false);

  // The record to store, valid until the next call. Empty for all but the first of the samples
  // that one record gives.
  Bytes record_of(const profile::Sample& sample);
  // The same with its stack copy: only a data address that was derived is new.
  Bytes as_sampled(const profile::Sample& sample);

 private:
  std::vector<records::Event> sampled_;
  std::vector<records::Event> stored_;
  records::Decoder decoder_;
  records::SampleRecord fields_;
  std::vector<u64> chain_;
  ByteBuffer record_;
};

}  // namespace hotline::ingest
