#include "ingest/ingest.h"

#include <fmt/format.h>

#include "base/error.h"
#include "ingest/counter_deltas.h"
#include "ingest/deferred_samples.h"
#include "ingest/stack_builder.h"
#include "process/machine.h"
#include "records/decoder.h"
#include "records/side_band.h"

namespace hotline::ingest {

using records::Record;
using records::RecordType;

class Ingest::Dispatcher {
 public:
  Dispatcher(const records::RunDescription& run, binary::ModuleTable& modules, Notices& notices,
             std::vector<profile::SampleSink*> sinks, IngestOptions options)
      : events_(run.events),
        notices_(notices),
        sinks_(std::move(sinks)),
        options_(options),
        decoder_(events_),
        machine_(run, modules),
        stacks_(machine_),
        counters_(events_, decoder_) {}

  void consume(records::Batch batch) {
    for (const Record record : batch) {
      try {
        record.type() == RecordType::sample ? take_sample(record) : take_other(record);
      } catch (const Malformed& problem) {
        notices_.set("malformed records", Severity::warning,
                     fmt::format("skipped {} malformed records; in the last, {}", ++malformed_,
                                 problem.what()));
      }
    }
    for (profile::SampleSink* sink : sinks_) sink->on_batch_end();
  }

  void finish() { deliver_held(deferred_.take_all()); }

 private:
  void take_sample(Record record) {
    decoder_.decode_sample(record, fields_);
    if (const auto cookie = options_.callers ? DeferredSamples::cookie_of(fields_) : std::nullopt) {
      deferred_.hold(record, fields_.tid, *cookie);
      deliver_held(deferred_.take_excess());
    } else {
      deliver(record, {});
    }
  }

  void take_other(Record record) {
    switch (record.type()) {
      case RecordType::mmap:
      case RecordType::mmap2:
        machine_.apply(records::decode_mmap(record));
        break;
      case RecordType::comm:
        machine_.apply(records::decode_comm(record));
        break;
      case RecordType::ksymbol:
        machine_.apply(records::decode_ksymbol(record));
        break;
      case RecordType::fork:
        machine_.apply_fork(records::decode_task(record));
        break;
      case RecordType::exit:
        deliver_held(deferred_.take_thread(records::decode_task(record).tid));
        machine_.apply_exit(records::decode_task(record));
        break;
      case RecordType::callchain_deferred: {
        const auto chain = records::decode_deferred_callchain(record);
        const i32 tid = decoder_.decode_sample_id(record).tid;
        deliver_held(deferred_.take(tid, chain.cookie), chain.addresses);
        break;
      }
      default:
        break;
    }
    for (profile::SampleSink* sink : sinks_) sink->on_record(record);
  }

  void deliver_held(const std::vector<ByteBuffer>& held, PackedArray<u64> deferred_chain = {}) {
    for (const ByteBuffer& bytes : held) {
      const Record record(bytes.data());
      decoder_.decode_sample(record, fields_);
      deliver(record, deferred_chain);
    }
  }

  // `fields_` holds the decoded record.
  void deliver(Record record, PackedArray<u64> deferred_chain) {
    const process::Thread& thread = machine_.thread(fields_.pid, fields_.tid);
    const auto stack = options_.callers && !fields_.callchain.empty()
                           ? stacks_.whole(fields_, thread, deferred_chain)
                           : stacks_.leaf(fields_, thread);
    const profile::Sample sample{record, fields_, thread, machine_.kernel(), stack};
    if (fields_.counter_values.empty()) {
      for (profile::SampleSink* sink : sinks_) sink->on_sample(sample);
      return;
    }
    for (const CounterDeltas::Delta& delta : counters_.advance(fields_)) {
      fields_.event = delta.event;
      fields_.period = delta.period;
      for (profile::SampleSink* sink : sinks_) sink->on_sample(sample);
    }
  }

  std::span<const records::Event> events_;
  Notices& notices_;
  std::vector<profile::SampleSink*> sinks_;
  IngestOptions options_;
  records::Decoder decoder_;
  process::Machine machine_;
  StackBuilder stacks_;
  CounterDeltas counters_;
  DeferredSamples deferred_;
  records::SampleRecord fields_;
  u64 malformed_ = 0;
};

Ingest::Ingest(const records::RunDescription& run, binary::ModuleTable& modules, Notices& notices,
               std::vector<profile::SampleSink*> sinks, IngestOptions options)
    : dispatcher_(std::make_unique<Dispatcher>(run, modules, notices, std::move(sinks), options)) {}

Ingest::~Ingest() = default;

void Ingest::consume(records::Batch batch) { dispatcher_->consume(batch); }

void Ingest::finish() { dispatcher_->finish(); }

}  // namespace hotline::ingest
