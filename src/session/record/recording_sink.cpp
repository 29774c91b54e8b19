#include "session/record/recording_sink.h"

#include <algorithm>
#include <csignal>
#include <functional>

#include <fmt/format.h>

#include "ingest/stored_chains.h"
#include "ingest/woven_records.h"
#include "perfdata/writer.h"
#include "records/side_band.h"
#include "session/messages.h"
#include "session/record/sampled_binaries.h"

namespace hotline::session {
namespace {

records::RunDescription run_as_stored(records::RunDescription run,
                                      const RecordingOptions& options) {
  if (options.keep_stacks) return run;
  for (records::Event& event : run.events) {
    event = ingest::stored_event(event, options.keep_registers);
    if (event.is_helper())
      std::ranges::copy(event.ids, std::back_inserter(run.events[event.stream->main].ids));
    if (event.is_evidence) std::ranges::copy(event.ids, std::back_inserter(run.events[0].ids));
  }
  std::erase_if(run.events,
                [](const records::Event& event) { return event.is_helper() || event.is_evidence; });
  return run;
}

std::string recording_size_text(u64 bytes) {
  return bytes < 1'000'000 ? fmt::format("{:.0f} KB", bytes / 1e3)
                           : fmt::format("{:.1f} MB", bytes / 1e6);
}

}  // namespace

// A hang-up arrives several times: from the kernel, the shell and sudo. The view takes the first,
// and the others must not kill the program while it finishes the file.
class HangUpShield {
 public:
  HangUpShield() {
    sigaction(SIGHUP, nullptr, &before_);
    if (before_.sa_handler == SIG_DFL) std::signal(SIGHUP, [](int) {});
  }
  HangUpShield(const HangUpShield&) = delete;
  HangUpShield& operator=(const HangUpShield&) = delete;
  ~HangUpShield() {
    if (before_.sa_handler == SIG_DFL) std::signal(SIGHUP, SIG_DFL);
  }

 private:
  struct sigaction before_{};
};

struct RecordingSink::State {
  HangUpShield shield;
  RecordingOptions options;
  std::shared_ptr<Notices> notices;
  perfdata::Writer writer;
  ingest::ChainWriter chains;
  ingest::WovenWriter woven;
  SampledBinaries binaries;
  u64 samples = 0;
  profile::Losses losses;
  bool finished = false;

  void report_gaps() const;
};

RecordingSink::RecordingSink(const RecordingOptions& options, const Pipeline& pipeline,
                             std::shared_ptr<Notices> notices, const binary::SymbolOptions& symbols)
    : state_(new State{
          .options = options,
          .notices = notices,
          .writer = perfdata::Writer(options.path, run_as_stored(*pipeline.description(), options),
                                     {options.compression_level, true}),
          .chains = ingest::ChainWriter(pipeline.description()->events, options.keep_registers),
          .woven = ingest::WovenWriter(pipeline.description()->events, *pipeline.modules()),
          .binaries = SampledBinaries(pipeline.modules(),
                                      options.skip_cache ? std::nullopt : std::optional(symbols),
                                      notices)}) {}

// A view that fails, as on a closed pipe, still leaves a whole file.
RecordingSink::~RecordingSink() {
  try {
    if (!state_->finished) finish();
  } catch (const std::exception& failure) {
    state_->notices->add(Severity::warning, failure.what());
  }
}

void RecordingSink::on_sample(const profile::Sample& sample) {
  if (!sample.first_of_record) return;
  State& state = *state_;
  ++state.samples;
  for (const profile::SampledFrame& caller : sample.stack) {
    state.binaries.add(caller.frame.module);
  }
  const Bytes record =
      state.options.keep_stacks ? state.chains.as_sampled(sample) : state.chains.record_of(sample);
  state.writer.write(state.woven.records_for(sample, record));
}

void RecordingSink::on_record(const records::SideBand& record) {
  state_->writer.write(record.record);
}

void RecordingSink::on_losses(const profile::Losses& losses) { state_->losses = losses; }

void RecordingSink::on_batch_end() {
  state_->binaries.copy_in_background();
  state_->writer.end_round();
}

perfdata::OutputFile& RecordingSink::output() { return state_->writer.output(); }

std::string RecordingSink::finish() {
  State& state = *state_;
  state.finished = true;
  if (output().is_abandoned()) return output().name() + " is left as it was";
  state.writer.finish(state.binaries.build_ids());
  if (const std::string moved = output().finish(); !moved.empty()) tell(moved);
  state.report_gaps();
  return fmt::format("wrote {} sample{} to {} ({})", state.samples, state.samples == 1 ? "" : "s",
                     output().name(), recording_size_text(state.writer.bytes_written()));
}

void RecordingSink::State::report_gaps() const {
  const auto [lost, throttles] = losses;
  if (lost != 0) {
    notices->add(
        Severity::warning,
        fmt::format("lost {} records ({:.1f}%); use larger rings (-m) or a lower rate (-F)", lost,
                    100.0 * lost / (lost + samples)));
  }
  if (throttles != 0) {
    notices->add(Severity::warning,
                 fmt::format("the kernel throttled sampling {} time{}; use a lower rate (-F)",
                             throttles, throttles == 1 ? "" : "s"));
  }
}

}  // namespace hotline::session
