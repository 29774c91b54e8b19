#pragma once

#include "sharing/access_finder.h"

namespace hotline::sharing {

// In a live run, gives a timer sample its data address if the registers alone do not. A recording
// keeps that, but neither the stack copy nor the memory that it came from.
class AddressFiller final : public profile::SampleDeriver {
 public:
  AddressFiller(const records::RunDescription& run, const binary::ModuleTable& modules)
      : run_(run), finder_(modules) {}

  static std::unique_ptr<SampleDeriver> make(const records::RunDescription& run,
                                             const binary::ModuleTable& modules) {
    return std::make_unique<AddressFiller>(run, modules);
  }

  void derive(profile::Sample& sample, records::SampleRecord& fields) override {
    if (fields.mode != records::CpuMode::user || !is_timer_event(run_.events[fields.event])) return;
    const Finding finding = finder_.after_tick(sample, &words_);
    if (finding.took_memory) fields.data_address = finding.address;
  }

 private:
  const records::RunDescription& run_;
  AccessFinder finder_;
  LiveWords words_;
};

}  // namespace hotline::sharing
