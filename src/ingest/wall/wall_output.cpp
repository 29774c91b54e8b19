#include "ingest/wall/wall_output.h"

#include "ingest/chain_marks.h"
#include "profile/wait_label.h"
#include "records/encoder.h"

namespace hotline::ingest {
namespace {

profile::SampledFrame marker_for(records::ThreadState state) {
  const auto number = static_cast<size_t>(state);
  const u64 address = first_unseen_address + number;
  return {{FileOffset(address), binary::ModuleTable::unseen[number], records::CpuMode::user},
          ProcessAddress(address)};
}

}  // namespace

void WallOutput::label(profile::Sample& sample, const records::StateNote& note) const {
  const records::Wait& wait = note.wait;
  const profile::WaitLabel label{note.state, note.role, wait.kind, wait.is_shared,
                                 note.is_deadlock ? note.waiter : 0};
  sample.labels[profile::Label::wait] = {
      label.number(), wait.text.empty() ? nullptr : modules_.keep(std::string(wait.text))};
  if (wait.is_at_address()) {
    sample.labels[profile::Label::lock].number = static_cast<i64>(wait.argument);
  }
}

void WallOutput::restore(profile::Sample& sample, records::SampleRecord& fields) const {
  const records::StateNote note = records::decode_state(fields.raw);
  const profile::SampledFrame marker = marker_for(note.state);
  profile::Sample restored = sample;
  label(restored, note);
  if (fields.ip == marker.address) restored.stack = {&marker, 1};
  fields.time -= std::min(note.lag, fields.time);
  next_.take(restored);
}

void WallOutput::pass_running(const profile::Sample& sample, u64 nanoseconds) const {
  static const ByteBuffer raw = records::encode_state({});
  records::SampleRecord fields = sample.fields;
  fields.event = events_.wall;
  fields.period = nanoseconds;
  fields.raw = raw;
  profile::Sample running{sample.record, fields, sample.thread, sample.kernel, sample.stack};
  running.labels = sample.labels;
  running.truncation = sample.truncation;
  next_.take(running);
}

void WallOutput::make(records::ThreadId thread, const Whereabouts& where, records::StateNote note,
                      u64 nanoseconds, u64 end) {
  const std::optional<records::EventIndex> index =
      note.role == records::Role::own ? events_.wall : events_.waited_for;
  if (!index) return;
  const records::Event& event = run_.events[*index];
  const profile::SampledFrame marker = marker_for(where.state);
  const std::span stack = where.stack.empty() ? std::span(&marker, 1) : std::span(where.stack);
  note.state = where.state;
  const ByteBuffer raw = records::encode_state(note);
  records::SampleRecord fields;
  fields.event = *index;
  fields.pid = thread.pid;
  fields.tid = thread.tid;
  fields.time = end;
  fields.id = event.ids.empty() ? 0 : event.ids.front();
  fields.mode = stack.front().frame.mode;
  fields.ip = stack.front().address;
  fields.period = nanoseconds;
  fields.raw = raw;
  record_.clear();
  records::Encoder(event, record_).sample(fields);
  profile::Sample sample{records::Record(record_.data()), fields,
                         machine_.thread(thread.pid, thread.tid), machine_.kernel(), stack};
  label(sample, note);
  sample.truncation = where.truncation;
  sample.wait_length = note.wait_length;
  next_.take(sample);
}

}  // namespace hotline::ingest
