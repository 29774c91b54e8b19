#include "session/record/flight_recorder.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/units.h"
#include "perfdata/writer.h"

namespace hotline::session {
namespace {

// A file has up to one chunk more than was asked for.
constexpr u64 chunks_in_a_window = 20;

}  // namespace

FlightRecorder::FlightRecorder(const RecordingOptions& options, const Pipeline& pipeline,
                               std::shared_ptr<Notices> notices,
                               const binary::SymbolOptions& symbols)
    : options_(options),
      notices_(std::move(notices)),
      form_(options, pipeline),
      binaries_(options, pipeline, symbols, notices_),
      dated_files_(options.path, options.most_files),
      before_window_(form_.run().events.front()),
      present_(before_window_) {
  // The night of the incident is too late to find out. A file that has not begun vanishes.
  const perfdata::OutputFile trial(options.path);
  if (!options_.most_bytes) options_.most_bytes = default_most_bytes;
  start_chunk(options_.controls.now());
}

void FlightRecorder::on_sample(const profile::Sample& sample) {
  if (!sample.first_of_record) return;
  Chunk& chunk = chunks_.back();
  ++chunk.samples;
  for (const profile::SampledFrame& caller : sample.stack)
    chunk.modules.insert(caller.frame.module);
  add(form_.records_for(sample));
}

void FlightRecorder::on_record(const records::SideBand& record) {
  present_.apply(record);
  add(record.record.bytes());
}

void FlightRecorder::add(Bytes records) {
  append_bytes(chunks_.back().records, records);
  bytes_ += records.size();
  if (chunks_.back().records.size() >= *options_.most_bytes / chunks_in_a_window)
    start_chunk(options_.controls.now());
}

void FlightRecorder::start_chunk(u64 now) {
  if (!chunks_.empty()) chunks_.back().records.shrink_to_fit();
  chunks_.push_back({.start = now});
  form_.start_afresh();
  while (chunks_.size() > 1 && chunks_[1].start + *options_.window <= now) drop_oldest_chunk();
  if (bytes_ <= *options_.most_bytes) return;
  while (bytes_ > *options_.most_bytes) drop_oldest_chunk();
  notices_->set("short window", Severity::warning,
                fmt::format("at times the window was shorter than asked for, to fit in {}; raise "
                            "--max-size, or lower -F",
                            byte_size_text(*options_.most_bytes)));
}

void FlightRecorder::drop_oldest_chunk() {
  const ByteBuffer& bytes = chunks_.front().records;
  for (size_t next = 0; next < bytes.size();) {
    const records::Record record(&bytes[next]);
    if (record.type() != records::RecordType::sample)
      before_window_.apply(records::decode_side_band(record, 0));
    next += record.size();
  }
  bytes_ -= bytes.size();
  chunks_.pop_front();
}

void FlightRecorder::on_batch_end() {
  const u64 now = options_.controls.now();
  if (now - chunks_.back().start >= *options_.window / chunks_in_a_window) start_chunk(now);
  if (options_.controls.take_request()) write_and_announce("as asked");
  if (trigger_ && now >= trigger_->due) {
    write_and_announce("because " + std::exchange(trigger_, std::nullopt)->reason);
    next_triggered_file_ = now + *options_.window / 2;
  }
  binaries_.copy_in_background();
}

void FlightRecorder::mark_modules(binary::ModuleSet& in_use) {
  binaries_.mark_modules(in_use);
  for (const Chunk& chunk : chunks_) in_use.insert(chunk.modules.begin(), chunk.modules.end());
}

void FlightRecorder::trigger(std::string reason) {
  const u64 aftermath = std::min(one_second, *options_.window / 4);
  if (!trigger_)
    trigger_ = {std::move(reason),
                std::max(options_.controls.now() + aftermath, next_triggered_file_)};
}

std::string FlightRecorder::write_window(const std::string& path) {
  const u64 now = options_.controls.now();
  const u64 start = chunks_.front().start;
  perfdata::Writer writer(path, form_.run_from(start), {options_.compression_level, true});
  writer.write(before_window_.records());
  u64 samples = 0;
  for (const Chunk& chunk : chunks_) {
    writer.write(chunk.records);
    writer.end_round();
    samples += chunk.samples;
    // An earlier recording gives way only to one that holds something.
    if (&chunk == &chunks_.front()) writer.output().begin({});
    for (const binary::ModuleId module : chunk.modules) binaries_.add(module);
  }
  writer.write(present_.end_mark(now));
  writer.finish(binaries_.end_file());
  if (const std::string moved = writer.output().finish(); !moved.empty()) tell(moved);
  return fmt::format("wrote {} of the last {:.1f} s to {} ({})", counted(samples, "sample"),
                     static_cast<double>(now - start) / 1e9, writer.output().name(),
                     byte_size_text(writer.bytes_written()));
}

std::string FlightRecorder::write_dated() {
  const std::string path = dated_files_.next_path();
  std::string summary = write_window(path);
  dated_files_.keep(path);
  return summary;
}

// A full disk costs this file, and not the run.
void FlightRecorder::write_and_announce(const std::string& reason) try {
  options_.controls.announce(fmt::format("{}, {}", write_dated(), reason));
} catch (const Error& error) {
  tell(Notice{Severity::warning, error.message()});
}

std::string FlightRecorder::finish() {
  const std::string summary = options_.is_dated ? write_dated() : write_window(options_.path);
  return trigger_ ? fmt::format("{}; in that time {}", summary, trigger_->reason) : summary;
}

}  // namespace hotline::session
