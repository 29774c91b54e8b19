#include "commands/c2c/sampling.h"

#include <fmt/format.h>

#include "capture/live_source.h"
#include "capture/registers.h"
#include "capture/watchpoints.h"
#include "commands/sampling_options.h"
#include "sharing/address_filler.h"

namespace hotline::commands::c2c {
namespace {

using sharing::Source;

// Enough to unwind out of a mutex or an unoptimised std::atomic, to the user's own line.
constexpr u32 short_stack_bytes = 512;

// At the 4 kHz of other commands, a target that keeps every CPU busy slows by more than 5%.
// Any closer to 2000 Hz, the timer drifts too slowly against loops of whole milliseconds.
constexpr u64 timer_frequency = 2070;

std::optional<Source> source_named(std::string_view name) {
  if (name == "hardware") return Source::hardware;
  if (name == "timer") return Source::timer;
  if (name == "auto") return std::nullopt;
  throw UsageError(fmt::format("'{}' is no source of samples", name),
                   "use auto, hardware or timer");
}

}  // namespace

void Sampling::declare(Options& options, capture::Request& request, Dialect dialect) {
  const bool as_record = dialect == Dialect::record;
  declare_target_options(options, request, as_record ? "--uid" : "-u,--uid");
  declare_rate_options(
      options, request,
      fmt::format("{}; timer {}", capture::Request::default_frequency, timer_frequency));
  options.section("Memory samples");
  options.value(
      "--source", "SOURCE", [this](std::string_view name) { source_ = source_named(name); },
      "hardware, timer, or auto (the default): hardware where it can report contention");
  options.number(as_record ? "-l,--ldlat" : "--ldlat", "CYCLES", load_latency_,
                 "Leave out hardware samples of quicker loads (default 30)");
  options.flag(as_record ? "-u,--all-user" : "-K,--all-user", request.only_user,
               "Sample only user code");
  options.flag(as_record ? "-k,--all-kernel" : "-U,--all-kernel", request.only_kernel,
               "Sample only kernel code (hardware)");
  options.flag("--no-watchpoints", without_watchpoints_,
               "Do not look for writers that never stall (timer)");
  options.refuse("-e,--event");
  calls_.declare(options);
}

void Sampling::ask_for_timer(capture::Request& request) const {
  if (host_architecture() != Architecture::x86_64) {
    throw Error(fmt::format("timer samples show memory accesses only on x86-64, and this is {}",
                            name_of(host_architecture())),
                "c2c needs hardware memory events here: `hotline doctor` says what there is");
  }
  if (request.only_kernel) {
    throw Error("timer samples show only the accesses of user code", "leave out --all-kernel");
  }
  request.events = {"cpu-clock"};
  request.usual_frequency = timer_frequency;
  request.fields.cpu = true;
  request.fields.data_mappings = true;
  request.fields.room_for_address = true;
  request.fields.user_registers = capture::general_registers();
  request.watchpoints = !without_watchpoints_;
  if (!wants_callers()) {
    request.call_graph = {.mode = capture::CallGraphMode::dwarf,
                          .stack_size = short_stack_bytes,
                          .walk_frame_pointers = false};
  }
}

Source Sampling::complete(session::RecorderSetup& setup, const std::vector<std::string>& command,
                          Notices& notices) const {
  capture::Request& request = setup.request;
  if (request.only_user && request.only_kernel) {
    throw UsageError("--all-user and --all-kernel leave nothing to sample", "give one at most");
  }
  request.purpose = records::Purpose::c2c;
  request.target.command = command;
  request.call_graph = calls_.request();
  setup.recording.keep_stacks = calls_.keep_stacks();
  setup.symbols.runtimes = false;
  setup.ingest.report_truncation = wants_callers();
  if (source_ != Source::timer) {
    const auto [events, was_refused] = capture::try_memory_events(request, load_latency_);
    const std::string& lack = events ? events->blind_to_contention : events.miss().reason;
    if (!events && source_) throw Error(lack, "use --source timer");
    if (lack.empty() || source_) {
      if (!lack.empty()) notices.add(Severity::warning, lack);
      events->add_to(request);
      return Source::hardware;
    }
    notices.add(events || was_refused ? Severity::note : Severity::detail,
                "using timer samples, because " + lack);
  }
  ask_for_timer(request);
  setup.recording.keep_registers = true;
  setup.ingest.make_deriver = sharing::AddressFiller::make;
  if (without_watchpoints_) {
    notices.add(Severity::note, "without watchpoints, writers that never stall may be missed");
  }
  return Source::timer;
}

void watch_suspects(sharing::Collector& collector, capture::LiveSource& source) {
  capture::Watchpoints* watchpoints = source.watchpoints();
  if (watchpoints == nullptr) return;
  collector.report_suspects_to([watchpoints](const std::vector<sharing::Suspect>& suspects) {
    std::vector<capture::WatchedLine> lines;
    lines.reserve(suspects.size());
    for (const auto& [start, threads] : suspects) lines.push_back({start, threads});
    watchpoints->watch(lines);
  });
}

}  // namespace hotline::commands::c2c
