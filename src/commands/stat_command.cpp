#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/monotonic_time.h"
#include "base/units.h"
#include "capture/counting/counted_run.h"
#include "commands/command.h"
#include "commands/console.h"
#include "commands/stat/count_log.h"
#include "session/record/stop_on_signal.h"

namespace hotline::commands {
namespace {

using capture::CountedEvent;

// In perf's words.
std::string counted_target_name(const capture::Scope& scope) {
  using enum capture::Scope::Kind;
  if (scope.kind == processes && !scope.pids.empty())
    return fmt::format("process id '{}'", fmt::join(scope.pids, ","));
  if (scope.kind == processes) return fmt::format("thread id '{}'", fmt::join(scope.tids, ","));
  if (scope.kind != cpus || scope.cgroup) return fmt::format("'{}'", scope.name);
  return scope.chose_cpus ? fmt::format("'CPU(s) {}'", fmt::join(scope.cpus, ","))
                          : "'system wide'";
}

class StatCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"stat",
            "Count the events, time and memory of a program or the system",
            "[-- COMMAND...]",
            {{"hotline stat -- ./program", "What one run costs"},
             {"hotline stat -r 10 -d -- ./program", "The mean of ten, with cache misses"},
             {"hotline stat -I 1000 -p 4711", "A process, second by second"},
             {"hotline stat -x, -e page-faults -- make", "For a script"}}};
  }

  void declare(Options& options) override { options_.declare(options); }

  int run(const std::vector<std::string>& operands) override {
    options_.settle(operands);
    log_.emplace(options_);
    const rlimit inherited_limit = raise_descriptor_limit();
    for (size_t done = 0; !was_stopped_ && (options_.runs == 0 || done < options_.runs); ++done) {
      run_once(inherited_limit);
    }
    if (!runs_.empty()) log_->write(text::counts_text(summary_of(runs_), target_, options_.style));
    // Scripts read the counts from standard error, and expect nothing else there.
    const bool is_parsed =
        !options_.style.is_for_people() && options_.output.empty() && !options_.log_descriptor;
    tell_unless_quiet(notices_, is_parsed && !options_.verbose, options_.verbose);
    return status_;
  }

 private:
  void run_once(const rlimit& inherited_limit) {
    capture::CountedRun run(options_.counting, inherited_limit, notices_);
    session::StopOnSignal interruption(run);
    target_ = counted_target_name(run.scope());
    events_ = run.events();
    const u64 start = run.start();
    const u64 end = options_.timeout == 0 ? UINT64_MAX : start + options_.timeout * one_millisecond;
    if (options_.interval != 0) {
      print_intervals(run, start, end);
    } else {
      run.wait_until(end);
      // A run that was cut short would spoil the mean.
      if (runs_.empty() || !run.was_stopped()) runs_.push_back(run.take());
    }
    was_stopped_ = run.was_stopped();
    interruption.end_command();
    if (status_ == 0) status_ = run.command_status().value_or(0);
  }

  void print_intervals(capture::CountedRun& run, u64 start, u64 end) {
    const u64 interval = options_.interval * one_millisecond;
    log_->write(text::interval_heading(options_.style));
    u64 now = start;
    for (size_t printed = 0;
         now < end && (options_.most_intervals == 0 || printed < options_.most_intervals);
         ++printed) {
      const bool goes_on = run.wait_until(std::min(end, now + interval - (now - start) % interval));
      now = monotonic_time();
      const records::Counts counts = run.take();
      log_->write(text::interval_text(summary_of({&counts, 1}),
                                      static_cast<double>(now - start) / 1e9, options_.style));
      if (!goes_on) break;
    }
  }

  // For people, one notice stands for all the rows that nobody asked for and that have no count.
  analysis::CountSummary summary_of(std::span<const records::Counts> runs) {
    analysis::CountSummary summary = analysis::summarise_counts(runs);
    std::vector<std::string> unsupported;
    std::vector<std::string> forbidden;
    std::erase_if(summary.rows, [&](const analysis::CountSummary::Row& row) {
      const CountedEvent& event =
          *std::ranges::find(events_, row.count.name,
                             [](const CountedEvent& one) { return one.spec.event.metric_name(); });
      if (row.count.state == records::EventCount::State::counted) return false;
      if (event.source == CountedEvent::Source::unsupported) unsupported.push_back(row.count.name);
      if (event.source == CountedEvent::Source::kernel_only) forbidden.push_back(row.count.name);
      return options_.style.is_for_people() && !event.is_asked_for &&
             event.source != CountedEvent::Source::counter;
    });
    if (!unsupported.empty()) {
      notices_.add(Severity::note,
                   fmt::format("this machine cannot count {}; {}", fmt::join(unsupported, ", "),
                               capture::EventNames().has_core_pmu()
                                   ? "`hotline list` shows what it has"
                                   : "it has no PMU, as is usual in a virtual machine"));
    }
    if (!forbidden.empty()) {
      notices_.add(
          Severity::note,
          fmt::format("{} cannot be counted, as {}; {}", fmt::join(forbidden, " and "),
                      capture::paranoid_level_text(), capture::remedy_for_paranoid_level(1)));
    }
    return summary;
  }

  StatOptions options_;
  std::optional<CountLog> log_;
  Notices notices_;
  std::string target_;
  std::vector<CountedEvent> events_;
  std::vector<records::Counts> runs_;
  bool was_stopped_ = false;
  int status_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_stat_command() { return std::make_unique<StatCommand>(); }

}  // namespace hotline::commands
