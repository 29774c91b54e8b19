#include "capture/counting/counted_run.h"

#include <algorithm>
#include <array>

#include <poll.h>
#include <sys/eventfd.h>

#include "base/monotonic_time.h"
#include "base/units.h"
#include "capture/opening/open_errors.h"
#include "capture/system/system_files.h"

namespace hotline::capture {
namespace {

// A counter cannot be polled for the exit of its thread.
constexpr u64 time_between_looks_at_targets = 20 * one_millisecond;

double seconds_in(timeval time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

bool has_gone(i32 tid) {
  const char state = status_letter(tid);
  return state == 0 || state == 'Z';
}

std::optional<double> value_of_figure(Figure figure, const records::Usage& usage) {
  if (figure == Figure::peak_memory) return usage.peak_bytes;
  const std::optional<double> seconds = figure == Figure::user_time      ? usage.user_seconds
                                        : figure == Figure::system_time  ? usage.system_seconds
                                        : figure == Figure::waiting_time ? usage.waiting_seconds
                                                                         : usage.elapsed_seconds;
  return seconds ? std::optional(*seconds * 1e9) : std::nullopt;
}

}  // namespace

CountedRun::CountedRun(const CountRequest& request, const rlimit& command_descriptor_limit,
                       Notices& notices)
    : request_(request),
      gate_(request.request.gating, notices),
      stop_request_(eventfd(0, EFD_CLOEXEC)) {
  if (!stop_request_) throw too_few_descriptors(0);
  const Request& asked = request.request;
  const Permissions permissions = Permissions::probe();
  scope_ = resolve_target(asked.target, permissions, notices);
  if (request.split == CountRequest::Split::by_cpu && scope_.kind != Scope::Kind::cpus) {
    throw UsageError("-A splits the counts of whole CPUs", "add -a or -C");
  }
  if (request.split == CountRequest::Split::by_thread && !scope_.attaches()) {
    throw UsageError("--per-thread splits the counts of running threads", "add -p or -t");
  }
  events_ = choose_counted_events(request, scope_, permissions);
  if (!asked.target.command.empty()) {
    command_.emplace(asked.target.command, asked.environment, asked.streams,
                     command_descriptor_limit);
  }
  const bool is_command = scope_.kind == Scope::Kind::command;
  if (is_command) scope_.pids = {command_->pid()};
  counters_.emplace(events_, scope_, request, is_command && !asked.gating.starts_closed);
}

u64 CountedRun::start() {
  if (scope_.kind == Scope::Kind::command) {
    for (const char* kind : {"voluntary_ctxt_switches", "nonvoluntary_ctxt_switches"}) {
      switches_before_start_ += status_number(command_->pid(), kind).value_or(0);
    }
  }
  start_ = last_taken_ = monotonic_time();
  if (scope_.kind != Scope::Kind::command && !request_.request.gating.starts_closed)
    counters_->switch_all(true);
  gate_.start();
  if (command_) command_->release();
  return start_;
}

void CountedRun::stop() {
  was_stopped_ = true;
  eventfd_write(stop_request_.get(), 1);
}

// A main thread may exit before the others.
bool CountedRun::targets_have_exited() const {
  const auto has_exited = [](i32 pid) { return has_gone(pid) && threads_of(pid).size() <= 1; };
  return scope_.kind == Scope::Kind::processes && std::ranges::all_of(scope_.pids, has_exited) &&
         std::ranges::all_of(scope_.tids, has_gone);
}

bool CountedRun::wait_until(u64 time) {
  for (u64 now = monotonic_time(); !end_ && now < time; now = monotonic_time()) {
    u64 pause =
        std::min<u64>(time - now, std::chrono::nanoseconds(gate_.time_to_next_change()).count());
    if (scope_.kind == Scope::Kind::processes)
      pause = std::min(pause, time_between_looks_at_targets);
    const timespec longest{static_cast<time_t>(pause / one_second),
                           static_cast<long>(pause % one_second)};
    std::array<pollfd, 3> polled{{{stop_request_.get(), POLLIN},
                                  {command_ ? command_->exit_notifier().get() : -1, POLLIN},
                                  {gate_.descriptor(), POLLIN}}};
    ppoll(polled.data(), polled.size(), &longest, nullptr);
    if (polled[0].revents != 0 || polled[1].revents != 0 || targets_have_exited()) {
      end_ = monotonic_time();
      counters_->switch_all(false);
    } else {
      gate_.update({[this](bool is_open) { counters_->switch_all(is_open); }, [this] { stop(); }});
    }
  }
  return !end_;
}

// Null unless the command has exited, and all of it is what is counted.
const rusage* CountedRun::whole_usage() {
  const bool is_whole = scope_.kind == Scope::Kind::command && last_taken_ == start_ &&
                        !request_.request.gating.is_used() && command_->status();
  return is_whole ? &command_->usage() : nullptr;
}

records::Usage CountedRun::usage_until(u64 end) {
  records::Usage usage{static_cast<double>(gate_.open_time_between(last_taken_, end)) / 1e9};
  if (const rusage* whole = whole_usage()) {
    usage.user_seconds = seconds_in(whole->ru_utime);
    usage.system_seconds = seconds_in(whole->ru_stime);
    usage.peak_bytes = 1024.0 * static_cast<double>(whole->ru_maxrss);
  } else if (scope_.kind == Scope::Kind::processes || scope_.kind == Scope::Kind::command) {
    for (const i32 pid : scope_.processes()) {
      if (const std::optional<u32> kilobytes = status_number(pid, "VmHWM")) {
        usage.peak_bytes = std::max(usage.peak_bytes.value_or(0), 1024.0 * *kilobytes);
      }
    }
  }
  return usage;
}

records::EventCount CountedRun::count_without_counter(const CountedEvent& event,
                                                      const records::Usage& usage) {
  using enum records::EventCount::State;
  records::EventCount count = empty_count_of(event);
  std::optional<double> value;
  if (event.source == CountedEvent::Source::figure) {
    const auto figure = static_cast<Figure>(count.attr.config);
    count.unit = figure == Figure::peak_memory ? "B" : "ns";
    value = value_of_figure(figure, usage);
  } else if (const rusage* whole = whole_usage();
             event.source == CountedEvent::Source::kernel_only && whole != nullptr &&
             count.attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES) {
    const u64 switches = whole->ru_nvcsw + whole->ru_nivcsw;
    value = switches - std::min(switches, switches_before_start_);
  }
  count.value = value.value_or(0);
  if (value)
    count.time_enabled = count.time_running = static_cast<u64>(usage.elapsed_seconds * 1e9);
  count.state = value                                               ? counted
                : event.source == CountedEvent::Source::unsupported ? not_supported
                                                                    : not_counted;
  return count;
}

records::Counts CountedRun::take() {
  const u64 end = end_.value_or(monotonic_time());
  records::Counts counts{.usage = usage_until(end)};
  records::Usage& usage = counts.usage;
  std::optional<double> cpu_seconds;
  if (usage.user_seconds) cpu_seconds = *usage.user_seconds + *usage.system_seconds;

  std::vector<std::vector<records::EventCount>> by_event(events_.size());
  for (records::EventIndex index = 0; index < events_.size(); ++index) {
    const records::Event& event = events_[index].spec.event;
    if (events_[index].source != CountedEvent::Source::counter || event.counted_under) continue;
    by_event[index] = counters_->take(index);
    if (!event.is_clock() || scope_.kind == Scope::Kind::cpus) continue;
    cpu_seconds = 0;
    for (const records::EventCount& count : by_event[index]) *cpu_seconds += count.value / 1e3;
  }
  if (cpu_seconds) usage.waiting_seconds = std::max(usage.elapsed_seconds - *cpu_seconds, 0.0);

  for (records::EventIndex index = 0; index < events_.size(); ++index) {
    if (events_[index].spec.event.counted_under) continue;
    if (by_event[index].empty())
      counts.events.push_back(count_without_counter(events_[index], usage));
    std::ranges::move(by_event[index], std::back_inserter(counts.events));
  }
  last_taken_ = end;
  return counts;
}

void CountedRun::end_command(const ShutdownWait& wait) {
  if (command_) command_->end(wait);
}

}  // namespace hotline::capture
