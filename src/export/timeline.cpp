#include "export/timeline.h"

#include <algorithm>

namespace hotline::exports {

void SampleSpans::on_sample(const profile::Sample& sample) {
  const u32 recording = sample.thread.label.recording;
  if (recording >= spans_.size()) spans_.resize(recording + 1);
  Span& span = spans_[recording];
  span = {std::min(span.first, sample.fields.time), std::max(span.last, sample.fields.time)};
}

u64 SampleSpans::start_of(u32 recording) const {
  return recording < spans_.size() ? std::min(spans_[recording].first, spans_[recording].last) : 0;
}

u64 SampleSpans::longest() const {
  u64 longest = 0;
  for (u32 recording = 0; recording < spans_.size(); ++recording) {
    longest = std::max(longest, spans_[recording].last - start_of(recording));
  }
  return longest;
}

void Timeline::on_sample(const profile::Sample& sample) {
  const process::ThreadLabel& thread = sample.thread.label;
  const records::SampleRecord& fields = sample.fields;
  const auto [entry, is_new] = track_indexes_.try_emplace(
      {thread.recording, thread.pid, thread.tid, fields.event}, tracks_.size());
  if (is_new) tracks_.push_back({thread, fields.event});
  Track& track = tracks_[entry->second];
  if (track.thread.serial != thread.serial) track.thread = thread;
  track.moments.push_back({fields.time, fields.period, stacks_.intern(sample.stack)});
}

}  // namespace hotline::exports
