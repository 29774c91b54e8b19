#include <algorithm>
#include <array>
#include <set>
#include <string_view>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <linux/perf_event.h>

#include "base/error.h"
#include "base/heap.h"
#include "base/integers.h"
#include "base/string_tools.h"
#include "capture/registers.h"
#include "commands/call_graph_options.h"
#include "commands/command.h"
#include "commands/console.h"
#include "commands/record/always_on_options.h"
#include "commands/record/pushed_run.h"
#include "commands/sampling_options.h"
#include "commands/session_options.h"
#include "commands/symbol_options.h"
#include "commands/wall_options.h"
#include "session/record/recorder.h"

namespace hotline::commands {
namespace {

// The argument of -j, such as "any_call,u", as PERF_SAMPLE_BRANCH_* bits. Throws Error.
u64 parse_branch_filter(std::string_view list) {
  // In the order of the kernel's bits.
  constexpr auto names = std::to_array<std::string_view>(
      {"u", "k", "hv", "any", "any_call", "any_ret", "ind_call", "abort_tx", "in_tx", "no_tx",
       "cond", "stack", "ind_jmp", "call", "no_flags", "no_cycles", "save_type", "hw_index",
       "priv"});
  u64 bits = 0;
  for (const std::string_view word : split(list, ',')) {
    const auto name = std::ranges::find(names, word);
    if (name == names.end()) {
      throw Error(fmt::format("unknown branch filter '{}'", word),
                  fmt::format("the filters are {}", fmt::join(names, ", ")));
    }
    bits |= u64{1} << (name - names.begin());
  }
  const bool names_a_kind = (bits & ~u64{PERF_SAMPLE_BRANCH_PLM_ALL}) != 0;
  return names_a_kind ? bits : bits | PERF_SAMPLE_BRANCH_ANY;
}

class RecordCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"record",
            "Sample a program or the system into a perf.data file",
            "[-- COMMAND...]",
            {{"hotline record -- ./program", "Profile a command from start to end"},
             {"hotline record -g -p 4711 -- sleep 5", "Five seconds of a process, with callers"},
             {"hotline record -a -z", "The whole system, compressed, until Ctrl-C"},
             {"hotline record --last 60s -p 4711", "Keep a minute; SIGUSR2 writes it"},
             {"hotline record -o - -- make | hotline report -i -", "Report without a file"}}};
  }

  void declare(Options& options) override {
    declare_target_options(options, setup_.request);
    options.action("-i", [this] { setup_.request.target.inherit = false; }, "");
    declare_event_options(options, setup_.request);
    declare_filter_option(options, setup_.request);
    options.flag("--all-user", setup_.request.only_user, "Sample user code only");
    options.flag("--all-kernel", setup_.request.only_kernel, "Sample kernel code only");
    declare_wall_option(options, "--wall,--off-cpu", setup_.request);
    options.flag("--switch-events,--latency", setup_.request.switch_records,
                 "Also record each context switch");
    declare_gating_options(options, setup_.request.gating);
    declare_sample_fields(options);
    calls_.declare(options);
    declare_runtime_option(options, setup_.symbols);
    declare_recorder_options(options, setup_);
    // The help has named the default. It is settled later, since --push has none.
    setup_.recording.path.clear();
    options.text("--buildid-dir", "DIR", setup_.symbols.cache_folder,
                 "Keep the sampled binaries here (default ~/.debug)");
    options.action("-B,--no-buildid", [this] { setup_.recording.skip_cache = true; }, "");
    options.flag("--timestamp-filename", setup_.recording.is_dated,
                 "Add the time to the file's name");
    options.value(
        "--max-size", "SIZE",
        [this](std::string_view text) { setup_.recording.most_bytes = parse_byte_size(text, 1); },
        "Stop once so much is written, such as 100M; with --last, the window's memory");
    always_on_.declare(options, setup_);
    declare_perf_leftovers(options);
  }

  int run(const std::vector<std::string>& operands) override {
    if (setup_.request.only_user && setup_.request.only_kernel) {
      throw UsageError("--all-user and --all-kernel exclude each other");
    }
    setup_.request.target.command = operands;
    always_on_.settle(setup_, calls_);
    setup_.ingest.pass_switches = setup_.request.switch_records;
    setup_.recording.keep_stacks = calls_.keep_stacks();
    setup_.recording.keep_registers = setup_.request.fields.user_registers != 0;
    setup_.ingest.report_truncation = !calls_.keep_stacks();

    if (setup_.is_always_on) return_large_blocks_when_freed();
    std::optional<push::Server> server;
    if (always_on_.pushes()) server.emplace(always_on_.server);
    const auto notices = std::make_shared<Notices>();
    session::Recorder recorder(setup_, notices);
    if ((server || setup_.triggers.cpu_percent) && !recorder.pipeline().description()->timer()) {
      throw UsageError("--push and --trigger need CPU time", "leave out -e, or add -e cpu-clock");
    }
    if (setup_.is_always_on) tell_new(*notices);
    std::optional<PushedRun> pushed;
    std::vector<profile::SampleSink*> sinks;
    if (server)
      sinks.push_back(
          pushed.emplace(*server, always_on_.pushing, recorder.pipeline(), setup_.quiet).sink());
    const int status = recorder.run(sinks);
    const bool has_arrived = !pushed || pushed->finish();
    tell_new(*notices);
    return status == 0 && !has_arrived ? 1 : status;
  }

 private:
  void tell_new(const Notices& notices) {
    for (const Notice& notice : notices.list(setup_.verbose)) {
      const bool is_wanted = !setup_.quiet || notice.severity == Severity::warning;
      if (is_wanted && told_.insert(notice.text).second) tell(notice.text);
    }
  }

  void declare_sample_fields(Options& options) {
    capture::SampleFields& fields = setup_.request.fields;
    options.section("In each sample");
    options.flag("--sample-cpu", fields.cpu, "The CPU");
    options.flag("-d,--data", fields.data_address, "The data's address and source");
    options.flag("--phys-data", fields.physical_address, "The data's physical address");
    options.flag("-W,--weight", fields.weight, "The cost, for events that measure one");
    options.action(
        "-b,--branch-any", [&] { fields.branches = parse_branch_filter("any"); },
        "The last branches taken");
    options.value(
        "-j,--branch-filter", "KINDS",
        [&](std::string_view kinds) { fields.branches = parse_branch_filter(kinds); },
        "The last branches of these kinds: any_call,u");
    options.attached_value(
        "--user-regs", "NAMES",
        [&](std::optional<std::string_view> names) {
          fields.user_registers =
              names ? capture::registers_named(*names) : capture::general_registers();
        },
        "The user's registers: all, or those named");
  }

  static void declare_perf_leftovers(Options& options) {
    // Each of these asks for what hotline does anyway.
    for (const char* names : {"-T,--timestamp", "-P,--period", "--buildid-mmap", "--strict-freq",
                              "--timestamp-boundary", "--no-bpf-event", "-R,--raw-samples",
                              "--sample-identifier", "--buildid-all"}) {
      options.action(names, [] {}, "");
    }
    // These tune machinery that hotline does not have.
    options.action("--no-buffering,--tail-synthesize", [] {}, "");
    options.attached_value("--aio,--threads", "HOW", [](auto /*how*/) {}, "");
    options.value(
        "--affinity,--mmap-flush,--num-thread-synthesize,--proc-map-timeout,--synth", "HOW",
        [](auto /*how*/) {}, "");
    options.value(
        "-k,--clockid", "CLOCK",
        [](std::string_view clock) {
          for (const char* same : {"1", "mono", "monotonic", "CLOCK_MONOTONIC"}) {
            if (clock == same) return;
          }
          throw Error("samples are always timed by CLOCK_MONOTONIC", "leave the option out");
        },
        "");
    options.refuse(
        "-I,--intr-regs,-n,--no-samples,-S,--snapshot,-s,--stat,--all-cgroups,--aux-sample,"
        "--code-page-size,--clang-opt,--clang-path,--data-page-size,--debuginfod,--dry-run,--kcore,"
        "--kernel-callchains,--namespaces,--overwrite,--per-thread,--running-time,"
        "--switch-output-event,--transaction,--user-callchains,--vmlinux");
  }

  session::RecorderSetup setup_{.recording = {.path = "perf.data"}};
  CallGraphRecording calls_;
  AlwaysOnOptions always_on_;
  std::set<std::string> told_;
};

}  // namespace

std::unique_ptr<Command> make_record_command() { return std::make_unique<RecordCommand>(); }

}  // namespace hotline::commands
