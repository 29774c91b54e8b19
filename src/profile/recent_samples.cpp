#include "profile/recent_samples.h"

#include <algorithm>
#include <memory>

namespace hotline::profile {

void RecentSamples::on_sample(const Sample& sample) {
  const records::SampleRecord& fields = sample.fields;
  const std::lock_guard lock(mutex_);
  Kept& kept = ring_.size() < capacity_ ? ring_.emplace_back() : ring_[next_];
  next_ = next_ + 1 == capacity_ ? 0 : next_ + 1;

  kept.id = static_cast<const records::SampleId&>(fields);
  kept.event = fields.event;
  kept.misc = fields.misc;
  kept.mode = fields.mode;
  kept.period = fields.period;
  kept.data_address = fields.data_address;
  kept.raw.assign(fields.raw.begin(), fields.raw.end());
  if (kept.thread.serial != sample.thread.label.serial) kept.thread = sample.thread.label;
  kept.stack.assign(sample.stack.begin(), sample.stack.end());
}

void RecentSamples::replay(SampleSink& sink) const {
  // The sink may be slow, and sampling must not wait for it.
  std::unique_lock lock(mutex_);
  std::vector<Kept> samples = ring_;
  const auto oldest = static_cast<std::ptrdiff_t>(next_);
  lock.unlock();
  std::ranges::rotate(samples, samples.begin() + oldest);

  const auto process = std::make_shared<process::Process>();
  for (const Kept& kept : samples) {
    records::SampleRecord fields{kept.id, kept.event, kept.misc, kept.mode};
    fields.ip = kept.stack.front().address;
    fields.data_address = kept.data_address;
    fields.period = kept.period;
    fields.raw = kept.raw;
    sink.on_sample({.record = {},
                    .fields = fields,
                    .thread = {kept.thread, process},
                    .kernel = process->memory,
                    .stack = kept.stack});
  }
  sink.on_batch_end();
}

}  // namespace hotline::profile
