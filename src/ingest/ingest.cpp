#include "ingest/ingest.h"

#include <fmt/format.h>

#include "base/error.h"
#include "ingest/repeats.h"
#include "ingest/stages.h"

namespace hotline::ingest {

using records::Record;
using records::RecordType;

class Ingest::Dispatcher {
 public:
  Dispatcher(const records::RunDescription& run, binary::ModuleTable& modules, Notices& notices,
             std::vector<profile::SampleSink*> sinks, IngestOptions options)
      : modules_(modules),
        notices_(notices),
        options_(options),
        decoder_(run.events),
        machine_(run, modules),
        output_(std::move(sinks)),
        deriver_(options.make_deriver != nullptr ? options.make_deriver(run, modules) : nullptr),
        wall_(make_wall_stage(run, modules)),
        derive_(run, decoder_, modules, notices, deriver_.get(), wall_.get(), output_),
        runtimes_(run.live && modules.options().runtimes
                      ? std::make_unique<runtime::Runtimes>(run, modules, notices)
                      : nullptr),
        unwind_(run, decoder_, machine_, modules, runtimes_.get(), options, derive_),
        track_(run, decoder_, machine_, modules, runtimes_.get(), notices, output_) {
    if (!run.live && !deriver_ && !wall_ && output_.takes_sums() && Repeats::suit(run.events)) {
      repeats_.emplace(run.events.front(), std::bind_front(&UnwindStage::take_sum, &unwind_));
    }
  }

  void consume(records::Batch batch) {
    while (!batch.empty()) {
      const size_t count = unwind_.look_ahead(batch);
      const bool is_crowded = machine_.thread_count() > threads_that_stay_cached;
      for (size_t index = 0; index < count; ++index) {
        if (repeats_) index += repeats_->absorb(batch.subspan(index));
        if (index == count) break;
        if (is_crowded && index % fetched_together == 0) prefetch(batch.subspan(index));
        take(batch[index], index);
      }
      batch = batch.subspan(count);
    }
    end_batch();
  }

  records::StackDepth stack_depth() const { return unwind_.stack_depth(); }

  void finish() {
    if (repeats_) repeats_->release();
    unwind_.release_all();
    if (wall_) wall_->finish();
    end_batch();
  }

 private:
  static constexpr u32 modules_between_retirements = 64;
  static constexpr size_t threads_that_stay_cached = 256;
  static constexpr size_t fetched_together = std::tuple_size_v<process::Machine::FewTids>;

  std::unique_ptr<WallStage> make_wall_stage(const records::RunDescription& run,
                                             const binary::ModuleTable& modules) {
    const std::optional<records::WallEvents> events = records::wall_events_of(run);
    return events ? std::make_unique<WallStage>(run, *events, decoder_, machine_, modules, output_)
                  : nullptr;
  }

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
      if (record.type() == RecordType::sample) {
        const process::Thread& thread = unwind_.take(record, index);
        // What is at an address of JIT code depends on the time.
        if (repeats_ && !thread.process->memory.has_had_jit_code()) repeats_->remember(record);
        return;
      }
      if (repeats_) repeats_->release();
      const records::SideBand decoded = records::decode_side_band(record, decoder_.time_of(record));
      if (unwind_.takes_as_function(decoded)) return;
      unwind_.release_for(decoded);
      if (wall_) wall_->follow(decoded);
      if (!is_switch(record.type()) || options_.pass_switches) track_.take(decoded);
    } catch (const Malformed& problem) {
      notices_.set("malformed records", Severity::warning,
                   fmt::format("skipped {} malformed records; in the last, {}", ++malformed_,
                               problem.what()));
    }
  }

  void end_batch() {
    if (runtimes_) runtimes_->end_batch();
    if (options_.report_truncation) unwind_.report(notices_);
    output_.tell(&profile::SampleSink::on_batch_end);
    if (options_.retires_modules &&
        modules_.ids_used() >= ids_at_last_retirement_ + modules_between_retirements) {
      retire_modules();
    }
  }

  void retire_modules() {
    ids_at_last_retirement_ = modules_.ids_used();
    binary::ModuleSet in_use;
    machine_.mark_modules(in_use);
    unwind_.mark_modules(in_use);
    if (runtimes_) runtimes_->mark_modules(in_use);
    output_.tell(&profile::SampleSink::mark_modules, std::ref(in_use));
    const binary::ModuleSet retired = modules_.retire_all_but(std::move(in_use));
    if (retired.empty()) return;
    unwind_.forget(retired);
    if (runtimes_) runtimes_->forget(retired);
  }

  binary::ModuleTable& modules_;
  Notices& notices_;
  IngestOptions options_;
  records::Decoder decoder_;
  process::Machine machine_;
  OutputStage output_;
  std::unique_ptr<profile::SampleDeriver> deriver_;
  std::unique_ptr<WallStage> wall_;
  DeriveStage derive_;
  std::unique_ptr<runtime::Runtimes> runtimes_;
  UnwindStage unwind_;
  TrackStage track_;
  std::optional<Repeats> repeats_;
  u64 malformed_ = 0;
  u32 ids_at_last_retirement_ = 0;
};

Ingest::Ingest(const records::RunDescription& run, binary::ModuleTable& modules, Notices& notices,
               std::vector<profile::SampleSink*> sinks, IngestOptions options)
    : dispatcher_(std::make_unique<Dispatcher>(run, modules, notices, std::move(sinks), options)) {}

Ingest::~Ingest() = default;

void Ingest::consume(records::Batch batch) { dispatcher_->consume(batch); }

records::StackDepth Ingest::stack_depth() const { return dispatcher_->stack_depth(); }

void Ingest::finish() { dispatcher_->finish(); }

}  // namespace hotline::ingest
