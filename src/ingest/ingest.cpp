#include "ingest/ingest.h"

#include <fmt/format.h>

#include "base/error.h"
#include "ingest/batch_unwinder.h"
#include "ingest/counter_deltas.h"
#include "ingest/deferred_samples.h"
#include "ingest/live_mappings.h"
#include "ingest/stack_builder.h"
#include "process/machine.h"
#include "records/decoder.h"
#include "records/event_stacks.h"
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
        rules_(modules),
        unwinder_(run, decoder_, machine_, rules_),
        truncations_(modules),
        stacks_(run, machine_, rules_, truncations_, options),
        counters_(events_, decoder_) {
    if (run.live) live_mappings_.emplace(run, decoder_, machine_, modules);
    for (const records::Event& event : events_) {
      wants_callers_.push_back(options.callers && records::has_stacks(event));
      unwinds_ = unwinds_ || (options.callers && event.has(PERF_SAMPLE_STACK_USER));
    }
  }

  void consume(records::Batch batch) {
    while (!batch.empty()) {
      const size_t count = unwinds_ ? unwinder_.unwind_start_of(batch) : batch.size();
      const bool is_crowded = machine_.thread_count() > threads_that_stay_cached;
      for (size_t index = 0; index < count; ++index) {
        if (is_crowded && index % fetched_together == 0) prefetch(batch.subspan(index));
        take(batch[index], index);
      }
      batch = batch.subspan(count);
    }
    end_batch();
  }

  void finish() {
    deliver_held(deferred_.take_all());
    end_batch();
  }

 private:
  static constexpr size_t threads_that_stay_cached = 256;
  static constexpr size_t fetched_together = std::tuple_size_v<process::Machine::FewTids>;

  // The threads of the first few records, and the bytes of the next few.
  void prefetch(records::Batch coming) const {
    if (coming.size() < 2 * fetched_together) return;
    process::Machine::FewTids tids;
    for (size_t index = 0; index < tids.size(); ++index) {
      tids[index] = decoder_.guess_tid(coming[index]);
      const u8* later = coming[index + fetched_together].bytes().data();
      for (size_t line = 0; line < 4; ++line) __builtin_prefetch(later + 64 * line);
    }
    machine_.prefetch(tids);
  }

  void take(Record record, size_t index) {
    try {
      record.type() == RecordType::sample ? take_sample(record, index) : take_other(record);
    } catch (const Malformed& problem) {
      notices_.set("malformed records", Severity::warning,
                   fmt::format("skipped {} malformed records; in the last, {}", ++malformed_,
                               problem.what()));
    }
  }

  void take_sample(Record record, size_t index) {
    decoder_.decode_sample(record, fields_);
    const process::Thread& thread = machine_.thread(fields_.pid, fields_.tid);
    if (wants_callers_[fields_.event] == 0) {
      deliver(record, thread, stacks_.leaf(fields_, thread));
    } else if (const auto unwound = unwinds_ ? unwinder_.result(index) : std::nullopt) {
      deliver(record, thread, stacks_.unwound(fields_, thread, *unwound));
    } else if (const auto cookie = DeferredSamples::cookie_of(fields_)) {
      deferred_.hold(record, fields_.tid, *cookie);
      deliver_held(deferred_.take_excess());
    } else {
      deliver(record, thread, stacks_.recorded(fields_, thread, {}));
    }
  }

  void take_other(Record record) {
    switch (record.type()) {
      case RecordType::mmap:
      case RecordType::mmap2:
        if (live_mappings_) return pass_on(live_mappings_->apply(record));
        machine_.apply(records::decode_mmap(record), decoder_.time_of(record));
        break;
      case RecordType::comm:
        machine_.apply(records::decode_comm(record), decoder_.time_of(record));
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
    pass_on({&record, 1});
  }

  void pass_on(records::Batch applied) {
    for (const Record record : applied) {
      for (profile::SampleSink* sink : sinks_) sink->on_record(record);
    }
  }

  void deliver_held(const std::vector<ByteBuffer>& held, PackedArray<u64> deferred_chain = {}) {
    for (const ByteBuffer& bytes : held) {
      const Record record(bytes.data());
      decoder_.decode_sample(record, fields_);
      const process::Thread& thread = machine_.thread(fields_.pid, fields_.tid);
      deliver(record, thread, stacks_.recorded(fields_, thread, deferred_chain));
    }
  }

  // `fields_` holds the decoded record.
  void deliver(Record record, const process::Thread& thread, StackBuilder::Stack stack) {
    profile::Sample sample{record, fields_, thread, machine_.kernel(), stack};
    if (fields_.counter_values.empty()) {
      for (profile::SampleSink* sink : sinks_) sink->on_sample(sample);
      return;
    }
    for (const CounterDeltas::Delta& delta : counters_.advance(fields_)) {
      fields_.event = delta.event;
      fields_.period = delta.period;
      for (profile::SampleSink* sink : sinks_) sink->on_sample(sample);
      sample.first_of_record = false;
    }
    if (!sample.first_of_record) return;
    notices_.set("idle counters", Severity::note,
                 fmt::format("left out {} samples in which no counter had moved", ++unmoved_));
  }

  void end_batch() {
    if (options_.report_truncation) truncations_.report(notices_);
    for (profile::SampleSink* sink : sinks_) sink->on_batch_end();
  }

  std::span<const records::Event> events_;
  Notices& notices_;
  std::vector<profile::SampleSink*> sinks_;
  IngestOptions options_;
  records::Decoder decoder_;
  process::Machine machine_;
  std::optional<LiveMappings> live_mappings_;
  unwind::RuleBook rules_;
  BatchUnwinder unwinder_;
  Truncations truncations_;
  StackBuilder stacks_;
  CounterDeltas counters_;
  DeferredSamples deferred_;
  records::SampleRecord fields_;
  std::vector<u8> wants_callers_;  // By event.
  bool unwinds_ = false;
  u64 malformed_ = 0;
  u64 unmoved_ = 0;
};

Ingest::Ingest(const records::RunDescription& run, binary::ModuleTable& modules, Notices& notices,
               std::vector<profile::SampleSink*> sinks, IngestOptions options)
    : dispatcher_(std::make_unique<Dispatcher>(run, modules, notices, std::move(sinks), options)) {}

Ingest::~Ingest() = default;

void Ingest::consume(records::Batch batch) { dispatcher_->consume(batch); }

void Ingest::finish() { dispatcher_->finish(); }

}  // namespace hotline::ingest
