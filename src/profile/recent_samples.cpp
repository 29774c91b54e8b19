#include "profile/recent_samples.h"

#include <memory>
#include <utility>

namespace hotline::profile {

void RecentSamples::on_sample(const Sample& sample) {
  const records::SampleRecord& fields = sample.fields;
  const std::lock_guard lock(mutex_);
  if (newer_.samples.size() == capacity_) {
    std::swap(older_, newer_);
    newer_.samples.clear();
    newer_.frames.clear();
    newer_.raw.clear();
  }
  newer_.samples.push_back({fields, fields.event, fields.misc, fields.mode, fields.period,
                            fields.data_address, sample.thread.label, fields.raw.size(),
                            sample.stack.size()});
  newer_.frames.insert(newer_.frames.end(), sample.stack.begin(), sample.stack.end());
  append_bytes(newer_.raw, fields.raw);
}

void RecentSamples::replay(SampleSink& sink) const {
  // The sink may be slow, and sampling must not wait for it.
  std::unique_lock lock(mutex_);
  const Generation older = older_;
  const Generation newer = newer_;
  lock.unlock();
  older.replay(newer.samples.size(), sink);
  newer.replay(0, sink);
  sink.on_batch_end();
}

void RecentSamples::Generation::replay(size_t skipped, SampleSink& sink) const {
  const auto process = std::make_shared<process::Process>();
  std::span<const SampledFrame> frames_left = frames;
  Bytes raw_left = raw;
  for (size_t index = 0; index < samples.size(); ++index) {
    const Kept& kept = samples[index];
    const auto stack =
        std::exchange(frames_left, frames_left.subspan(kept.depth)).first(kept.depth);
    const Bytes payload =
        std::exchange(raw_left, raw_left.subspan(kept.raw_size)).first(kept.raw_size);
    if (index < skipped) continue;
    records::SampleRecord fields{kept.id, kept.event, kept.misc, kept.mode};
    fields.ip = stack.front().address;
    fields.data_address = kept.data_address;
    fields.period = kept.period;
    fields.raw = payload;
    sink.on_sample({.record = {},
                    .fields = fields,
                    .thread = {kept.thread, process},
                    .kernel = process->memory,
                    .stack = stack});
  }
}

}  // namespace hotline::profile
