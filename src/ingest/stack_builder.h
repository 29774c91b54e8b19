#pragma once

#include <span>
#include <vector>

#include "process/machine.h"
#include "profile/sample.h"

namespace hotline::ingest {

// Turns a sample's addresses into frames. What it returns is valid until the next call.
class StackBuilder {
 public:
  explicit StackBuilder(process::Machine& machine) : machine_(machine) {}

  std::span<const profile::SampledFrame> leaf(const records::SampleRecord& sample,
                                              const process::Thread& thread);

  // `deferred_chain` is the user part, where the sample's own chain left that for later.
  std::span<const profile::SampledFrame> whole(const records::SampleRecord& sample,
                                               const process::Thread& thread,
                                               PackedArray<u64> deferred_chain);

 private:
  process::Machine& machine_;
  std::vector<profile::SampledFrame> frames_;
};

}  // namespace hotline::ingest
