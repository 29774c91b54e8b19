#include "profile/recent_samples.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace hotline::profile {

void RecentSamples::on_sample(const Sample& sample) {
  if (taken_in_turn_ >= capacity_) return;
  const records::SampleRecord& fields = sample.fields;
  open_.samples.push_back({fields, fields.event, fields.misc, fields.mode, fields.period,
                           fields.data_address, sample.thread.label, fields.raw.size(),
                           sample.stack.size()});
  open_.frames.insert(open_.frames.end(), sample.stack.begin(), sample.stack.end());
  append_bytes(open_.raw, fields.raw);
}

void RecentSamples::on_batch_end() {
  taken_in_turn_ += open_.samples.size();
  if (!open_.samples.empty()) close_batch();
  if (const Clock::time_point now = Clock::now(); now - turn_start_ >= shortest_turn_) {
    turn_start_ = now;
    taken_in_turn_ = 0;
  }
}

void RecentSamples::close_batch() {
  const std::lock_guard lock(mutex_);
  closed_samples_ += open_.samples.size();
  closed_.push_back(std::exchange(open_, {}));
  while (closed_samples_ - closed_.front().samples.size() >= capacity_) {
    open_ = std::move(closed_.front());
    closed_.pop_front();
    closed_samples_ -= open_.samples.size();
  }
  open_.samples.clear();
  open_.frames.clear();
  open_.raw.clear();
}

void RecentSamples::replay(SampleSink& sink) const {
  // The sink may be slow, and sampling must not wait for it.
  std::unique_lock lock(mutex_);
  const std::deque<Batch> batches = closed_;
  size_t skipped = std::max(closed_samples_, capacity_) - capacity_;
  lock.unlock();
  for (const Batch& batch : batches) batch.replay(std::exchange(skipped, 0), sink);
  sink.on_batch_end();
}

void RecentSamples::Batch::replay(size_t skipped, SampleSink& sink) const {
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
    LabelSet labels;
    labels[Label::cpu].number = fields.cpu;
    sink.on_sample({.record = {},
                    .fields = fields,
                    .thread = {kept.thread, process},
                    .kernel = process->memory,
                    .stack = stack,
                    .labels = labels});
  }
}

}  // namespace hotline::profile
