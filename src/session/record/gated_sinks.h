#pragma once

#include "capture/gate.h"
#include "profile/wait_label.h"
#include "session/sink_list.h"

namespace hotline::session {

// Passes on only the samples from when the gate was open, and of a wait only that part. The kernel
// has mostly taken no others, but a wall-clock run, and events that open late, are never paused.
class GatedSinks final : public SinkList {
 public:
  GatedSinks(const capture::Gate& gate, std::vector<profile::SampleSink*> sinks)
      : SinkList(std::move(sinks)), gate_(gate) {}

  void on_sample(const profile::Sample& sample) override {
    const u64 end = sample.fields.time;
    if (!profile::WaitLabel::of(sample.labels).is_waiting()) {
      if (gate_.was_open_at(end)) SinkList::on_sample(sample);
      return;
    }
    records::SampleRecord fields = sample.fields;
    fields.period = gate_.open_time_between(end - std::min(end, fields.period), end);
    if (fields.period == 0) return;
    SinkList::on_sample(sample.with_fields(fields));
  }

 private:
  const capture::Gate& gate_;
};

}  // namespace hotline::session
