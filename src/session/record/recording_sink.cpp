#include "session/record/recording_sink.h"

#include <cerrno>
#include <csignal>
#include <cstdio>

#include <fmt/format.h>

#include "base/units.h"
#include "perfdata/writer.h"
#include "session/record/dated_files.h"
#include "session/record/loss_notices.h"
#include "session/record/preamble.h"
#include "session/record/sampled_binaries.h"
#include "session/record/stored_form.h"

namespace hotline::session {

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
  StoredForm form;
  SampledBinaries binaries;
  DatedFiles dated_files{options.path, options.most_files};
  LossNotices losses;
  std::optional<Preamble> preamble;  // Only with rotation.

  std::optional<perfdata::Writer> writer;
  bool is_open = false;
  u64 opened = 0;
  u64 samples = 0;  // In the open file.
  u64 bytes_before = 0;
  bool is_full = false;

  void open(const records::RunDescription& run);
  std::string close();
  bool has_room();
  bool is_time_to_rotate() const;
  void rotate();
};

void RecordingSink::State::open(const records::RunDescription& run) {
  writer.emplace(options.path, run, perfdata::WriterOptions{options.compression_level, true});
  is_open = true;
  opened = options.controls.now();
  samples = 0;
}

std::string RecordingSink::State::close() {
  is_open = false;
  perfdata::OutputFile& output = writer->output();
  if (output.is_abandoned()) return output.name() + " is left as it was";
  writer->finish(binaries.end_file());
  if (const std::string moved = output.finish(); !moved.empty()) tell(moved);
  std::string path = output.name();
  if (options.is_dated || options.rotation) {
    path = dated_files.next_path();
    if (std::rename(output.name().c_str(), path.c_str()) != 0) {
      throw Error(fmt::format("cannot rename {} to {}: {}", output.name(), path, errno_text(errno)),
                  "the file is complete; choose a shorter name or another folder with -o");
    }
    dated_files.keep(path);
  }
  bytes_before += writer->bytes_written();
  return fmt::format("wrote {} to {} ({})", counted(samples, "sample"), path,
                     byte_size_text(writer->bytes_written()));
}

bool RecordingSink::State::has_room() {
  if (options.most_bytes && !is_full &&
      bytes_before + writer->expected_size() >= *options.most_bytes) {
    is_full = true;
    notices->add(Severity::note, "the recording reached --max-size, which ended the run");
    options.controls.stop();
  }
  return !is_full;
}

bool RecordingSink::State::is_time_to_rotate() const {
  // A last piece with room for nothing but its header would displace a useful one.
  constexpr u64 least_room = 16 << 10;
  if (options.most_bytes &&
      bytes_before + writer->bytes_written() + least_room >= *options.most_bytes)
    return false;
  const auto [period, size] = *options.rotation;
  return options.controls.take_request() ||
         (period && options.controls.now() - opened >= *period) ||
         (size && samples != 0 && writer->bytes_written() >= *size);
}

void RecordingSink::State::rotate() {
  const u64 now = options.controls.now();
  writer->write(preamble->end_mark(now));
  options.controls.announce(close());
  open(form.run_from(now));
  writer->output().begin({});
  form.start_afresh();
  writer->write(preamble->records());
  writer->end_round();
}

RecordingSink::RecordingSink(const RecordingOptions& options, const Pipeline& pipeline,
                             std::shared_ptr<Notices> notices, const binary::SymbolOptions& symbols)
    : state_(new State{.options = options,
                       .notices = notices,
                       .form = StoredForm(options, pipeline),
                       .binaries = SampledBinaries(options, pipeline, symbols, notices)}) {
  state_->open(state_->form.run());
  if (options.rotation) state_->preamble.emplace(state_->form.run().events.front());
}

// A view that fails, as on a closed pipe, still leaves a whole file.
RecordingSink::~RecordingSink() {
  try {
    if (state_->is_open) finish();
  } catch (const std::exception& failure) {
    state_->notices->add(Severity::warning, failure.what());
  }
}

void RecordingSink::on_sample(const profile::Sample& sample) {
  State& state = *state_;
  if (!sample.first_of_record || !state.has_room()) return;
  ++state.samples;
  state.losses.on_sample(sample);
  for (const profile::SampledFrame& caller : sample.stack) {
    state.binaries.add(caller.frame.module);
  }
  state.writer->write(state.form.records_for(sample));
}

void RecordingSink::on_record(const records::SideBand& record) {
  if (!state_->has_room()) return;
  state_->writer->write(record.record);
  if (state_->preamble) state_->preamble->apply(record);
}

void RecordingSink::on_losses(const profile::Losses& losses) { state_->losses.on_losses(losses); }

void RecordingSink::on_batch_end() {
  State& state = *state_;
  state.binaries.copy_in_background();
  state.writer->end_round();
  if (state.options.rotation && state.is_time_to_rotate()) state.rotate();
}

void RecordingSink::mark_modules(binary::ModuleSet& in_use) {
  state_->binaries.mark_modules(in_use);
}

perfdata::OutputFile& RecordingSink::output() { return state_->writer->output(); }

std::string RecordingSink::finish() {
  std::string summary = state_->close();
  if (!output().is_abandoned()) state_->losses.report(*state_->notices);
  return summary;
}

}  // namespace hotline::session
