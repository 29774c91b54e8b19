#include "session/few_samples.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/error.h"
#include "records/side_band.h"

namespace hotline::session {
namespace {

// With fewer, one sample moves a share by over 2 points.
constexpr u64 fewest_useful_samples = 50;
constexpr std::string_view few_samples_topic = "few samples";

std::string run_length_text(double seconds) {
  return seconds < 1 ? fmt::format("{:.1f} ms", seconds * 1000) : fmt::format("{:.1f} s", seconds);
}

}  // namespace

void FewSamples::on_record(const records::SideBand& record) {
  waiting_.on_record(record);
  follow_exec(record);
  if (samples_ < fewest_useful_samples) follow_time(record);
}

void FewSamples::on_losses(const profile::Losses& losses) {
  has_lost_records_ = losses.records > 0;
  if (has_lost_records_) starting_.clear();
}

// The kernel takes the events off a process that gains privileges. That looks like an exit between
// the exec and the mapping of the program.
void FewSamples::follow_exec(const records::SideBand& record) {
  if (const auto* comm = record.as<records::CommRecord>()) {
    if (comm->exec) starting_[comm->pid] = comm->name;
  } else if (const auto* mapping = record.as<records::MmapRecord>()) {
    starting_.erase(mapping->pid);
  } else if (record.type() == records::RecordType::exit) {
    const auto program = starting_.find(record.as<records::TaskRecord>()->tid);
    if (program == starting_.end()) return;
    has_lost_a_program_ = true;
    notices_.add(
        Severity::warning,
        fmt::format("the kernel stopped sampling when {} started, as it does for a program "
                    "that is setuid, setgid, unreadable or has file capabilities; to see "
                    "it, sample as root with -a",
                    program->second));
    starting_.erase(program);
  }
}

// A run ends with an exit, or else with the name that hotline repeats for a target that lives on.
void FewSamples::follow_time(const records::SideBand& record) {
  const u64 time = record.time;
  if (time == 0) return;
  const bool is_comm = record.type() == records::RecordType::comm;
  const bool is_exec = is_comm && record.as<records::CommRecord>()->exec;
  if (first_time_ == 0) {
    first_time_ = time;
    starts_with_exec_ = is_exec;
  }
  end_time_ = record.type() == records::RecordType::exit || (is_comm && !is_exec) ? time : 0;
}

void FewSamples::on_batch_end() {
  const auto now = std::chrono::steady_clock::now();
  if (!run_.live || now - started_ < std::chrono::milliseconds(900)) return;
  if (now - last_verdict_ > std::chrono::seconds(1)) {
    last_verdict_ = now;
    say_if_mostly_waiting();
  }
  const records::Event* event = timer();
  if (samples_ >= fewest_useful_samples || has_lost_a_program_ || has_lost_records_) {
    notices_.withdraw(few_samples_topic);
  } else if (event != nullptr && event->attr.sample_freq >= 10 * fewest_useful_samples) {
    notices_.set(few_samples_topic, Severity::note, "hardly any samples so far: " + idle_cause());
  }
}

void FewSamples::say_if_mostly_waiting() {
  constexpr std::string_view topic = "mostly waiting";
  const bool can_tell = samples_ >= fewest_useful_samples && !has_lost_records_;
  const std::string verdict = can_tell ? waiting_.verdict() : "";
  verdict.empty() ? notices_.withdraw(topic) : notices_.set(topic, Severity::note, verdict);
}

void FewSamples::explain(const std::string& subject) {
  say_if_mostly_waiting();
  notices_.withdraw(few_samples_topic);
  if (samples_ >= fewest_useful_samples) return;
  const std::string why = has_lost_a_program_ || has_lost_records_ ? "" : cause();
  if (samples_ == 0) {
    notices_.set(few_samples_topic, Severity::warning,
                 fmt::format("{} has no samples{}{}", subject, why.empty() ? "" : ": ", why));
  } else if (!why.empty()) {
    notices_.set(few_samples_topic, Severity::note,
                 fmt::format("{} has only {} sample{}: {}", subject, samples_,
                             samples_ == 1 ? "" : "s", why));
  }
}

// An event that samples at a known rate whenever the target runs, or null.
const records::Event* FewSamples::timer() const {
  if (run_.wall_clock()) return nullptr;
  const auto event = std::ranges::find_if(run_.events, [](const records::Event& one) {
    return (one.is_clock() || one.is_cycles()) && one.attr.freq != 0;
  });
  return event == run_.events.end() ? nullptr : &*event;
}

// Empty if there is nothing to add to the number of samples.
std::string FewSamples::cause() const {
  if (run_.is_gated) return "only the times that -D and --control chose were sampled";
  const records::Event* event = timer();
  if (event == nullptr) {
    return samples_ > 0 ? "" : "the event did not occur, or less often than its period (-c)";
  }
  const u64 start = starts_with_exec_      ? first_time_
                    : run_.clock_reference ? run_.clock_reference->clock_time
                                           : end_time_;
  if (end_time_ <= start) return samples_ > 0 ? "" : "the target was idle, or the run too short";
  const double seconds = static_cast<double>(end_time_ - start) / 1e9;
  // A busy target would have had several times enough.
  if (seconds * static_cast<double>(event->attr.sample_freq) > 4 * fewest_useful_samples) {
    return fmt::format("for {}, {}", run_length_text(seconds), idle_cause());
  }
  return fmt::format("{} is too short a run at {} Hz; run for longer, or raise -F",
                     run_length_text(seconds), event->attr.sample_freq);
}

std::string FewSamples::idle_cause() const {
  const perf_event_attr& attr = timer()->attr;
  std::string cause = "the target was mostly idle or waiting";
  if (attr.exclude_kernel) cause += ", or in the kernel, which is not sampled";
  if (attr.exclude_user) cause += ", or in user code, which is not sampled";
  if (!attr.exclude_kernel && !attr.exclude_user) cause += ", and only time on a CPU is sampled";
  cause += "; --wall shows where it waits";
  // A live run finds out whether they do.
  if (!run_.live && !starts_with_exec_)
    cause += "; if its children do the work, record with --tree";
  return cause;
}

}  // namespace hotline::session
