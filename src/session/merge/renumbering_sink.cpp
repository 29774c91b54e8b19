#include "session/merge/renumbering_sink.h"

#include "profile/merging.h"

namespace hotline::session {

void RenumberingSink::on_sample(const profile::Sample& sample) {
  records::SampleRecord fields = sample.fields;
  fields.event = numbers_.events[fields.event];
  const profile::Sample merged{sample.record,
                               fields,
                               renumbered(sample.thread),
                               sample.kernel,
                               renumbered(sample.stack),
                               sample.first_of_record,
                               numbers_.events[sample.metric],
                               sample.labels,
                               sample.truncation};
  SinkList::on_sample(merged);
}

const process::Thread& RenumberingSink::renumbered(const process::Thread& thread) {
  const u32 serial = thread.label.serial * numbers_.recordings + numbers_.recording;
  if (thread_.label.serial != serial || thread_.process != thread.process) {
    thread_ = thread;
    thread_.label.serial = serial;
    thread_.label.recording = numbers_.recording;
  }
  return thread_;
}

std::span<const profile::SampledFrame> RenumberingSink::renumbered(
    std::span<const profile::SampledFrame> stack) {
  if (numbers_.builds == nullptr) return stack;
  stack_.clear();
  for (const auto& [frame, address] : stack) {
    stack_.push_back({profile::in_picked_build(frame, *numbers_.builds), address});
  }
  return stack_;
}

}  // namespace hotline::session
