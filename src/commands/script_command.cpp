#include <unistd.h>

#include "analysis/filter.h"
#include "commands/command.h"
#include "commands/console.h"
#include "commands/file_summary.h"
#include "commands/list_options.h"
#include "commands/print_queue.h"
#include "commands/session_options.h"
#include "commands/symbol_options.h"
#include "session/sample_filter.h"
#include "text/script/script_sink.h"

namespace hotline::commands {
namespace {

class ScriptCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"script",
            "Print each sample of a recording, as perf script does",
            "",
            {{"hotline script | stackcollapse-perf.pl", "Feed a tool that reads perf's text"},
             {"hotline script -F comm,tid,time,ip,sym,srcline", "Choose the fields"},
             {"hotline script -F +pid --time 10%/2", "Add one, for the second tenth of the run"}}};
  }

  void declare(Options& options) override {
    declare_input_options(options, input_);
    options.flag("--header", header_, "First print what the recording says about itself");
    options.flag("--header-only", header_only_, "Print only that");
    options.flag("-v,--verbose", verbose_, "Say where names were sought");
    declare_layout(options);
    declare_records(options);
    options.section("Filters");
    declare_filter_options(options, samples_);
    options.value("-c,--comms", "NAMES",
                  name_collector(samples_.filter.values[analysis::Field::comm]),
                  "Only threads with these names");
    options.value("--dsos", "NAMES", name_collector(samples_.filter.values[analysis::Field::dso]),
                  "Only samples in these objects");
    options.value("-S,--symbols", "NAMES",
                  name_collector(samples_.filter.values[analysis::Field::symbol]),
                  "Only samples in these functions");
    declare_symbol_options(options, symbols_);
    declare_runtime_option(options, symbols_);
    options.refuse(
        "-a,--all-cpus,-d,--debug-mode,-D,--dump-raw-trace,-g,--gen-script,-I,--show-info,-L,"
        "--Latency,-l,--list,-s,--script,--addr-range,--call-ret-trace,--call-trace,"
        "--demangle-kernel,--dlarg,--dlfilter,--dump-unsorted-raw-trace,"
        "--graph-function,--guest-code,--guestmodules,--guestmount,--guestvmlinux,--insn-trace,"
        "--itrace,--list-dlfilters,--max-blocks,--per-event-dump,--show-bpf-events,"
        "--show-cgroup-events,--show-kernel-path,"
        "--show-namespace-events,--show-on-off-events,--show-round-events,"
        "--show-text-poke-events,--stitch-lbr,--stop-bt,--switch-off,"
        "--switch-on,--xed");
  }

  int run(const std::vector<std::string>& operands) override {
    if (!operands.empty()) {
      throw UsageError("unexpected argument '" + operands.front() + "'",
                       "name a recording with -i; hotline does not run perf's Python and Perl "
                       "scripts, so pipe its text into yours");
    }
    const auto notices = std::make_shared<Notices>();
    header_only_ ? print_header_only(input_, *notices) : print_samples(notices);
    tell(*notices, verbose_);
    return 0;
  }

 private:
  void declare_layout(Options& options) {
    options.section("Layout");
    options.value(
        "-F,--fields", "[KIND:]FIELDS",
        [this](std::string_view text) { style_.fields.apply(text); },
        "The fields to print, such as comm,tid,time,ip,sym, or changes, such as +pid,-period");
    options.flag("-G,--hide-call-graph", hide_stacks_, "Print only the sampled address");
    options.flag("--inline", style_.inlined,
                 "Show inlined functions as frames (the default for DWARF stacks)");
    options.flag("--full-source-path", style_.full_paths,
                 "Print source files with their whole paths");
    options.number("--max-stack", "FRAMES", max_stack_,
                   "Keep only so many innermost frames, and mark the cut");
    options.flag("--ns", style_.nanoseconds, "Print times to the nanosecond");
    options.action(
        "--reltime", [this] { style_.time = text::ScriptTime::since_first; },
        "Print times since the first sample");
    options.action(
        "--deltatime", [this] { style_.time = text::ScriptTime::since_previous; },
        "Print times since the sample before");
  }

  void declare_records(Options& options) {
    text::ScriptRecords& shown = style_.records;
    options.section("Other records");
    options.flag("--show-task-events", shown.tasks, "Threads that start, end or change their name");
    options.flag("--show-mmap-events", shown.mappings, "Mappings");
    options.flag("--show-switch-events", shown.switches, "Context switches");
    options.flag("--show-lost-events", shown.losses, "Lost records");
  }

  void print_samples(const std::shared_ptr<Notices>& notices) {
    symbols_.force = input_.force;
    style_.stacks = !hide_stacks_;
    session::Input input(input_, symbols_, notices);
    PrintQueue output;
    text::ScriptSink script(*input.description(), *input.modules(), style_,
                            [&](std::string_view text) { output.add(text); });
    session::FilteredSink filtered(samples_, input, {&script});
    if (header_) print(header_text(input));

    const ingest::IngestOptions ingest{.callers = script.prints_stacks(), .max_stack = max_stack_};
    if (isatty(STDOUT_FILENO) != 0) {
      input.run_quietly(filtered.entries(), ingest);
    } else {
      input.run(filtered.entries(), ingest);
    }
    script.flush();
    output.finish();
    script.explain_gaps(*notices);
  }

  session::InputOptions input_;
  binary::SymbolOptions symbols_;
  session::SampleFilter samples_;
  text::ScriptStyle style_;
  std::optional<size_t> max_stack_;
  bool hide_stacks_ = false;
  bool header_ = false;
  bool header_only_ = false;
  bool verbose_ = false;
};

}  // namespace

std::unique_ptr<Command> make_script_command() { return std::make_unique<ScriptCommand>(); }

}  // namespace hotline::commands
