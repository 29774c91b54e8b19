#include <unistd.h>

#include "commands/c2c/findings.h"
#include "commands/c2c/sampling.h"
#include "commands/c2c/subcommands.h"
#include "commands/sampling_options.h"
#include "commands/session_options.h"

namespace hotline::commands {
namespace {

// Records and reports in one step.
class C2cCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"c2c",
            "Find false sharing, and other contended cache lines",
            "[-- COMMAND...]",
            {{"hotline c2c -- ./server", "Run a program, and name the fields that it fights over"},
             {"hotline c2c -p 4711 -- sleep 5", "The same for five seconds of a process"},
             {"hotline c2c --fail-above 5 -- ./benchmark", "Fail a CI job on false sharing"}}};
  }

  std::vector<std::unique_ptr<Command>> subcommands() const override {
    std::vector<std::unique_ptr<Command>> commands;
    for (const auto make : {c2c::make_record, c2c::make_report, c2c::make_top}) {
      commands.push_back(make());
    }
    return commands;
  }

  void declare(Options& options) override {
    sampling_.declare(options, setup_.request, c2c::Sampling::Dialect::record);
    declare_recorder_options(options, setup_);
    view_.declare_output(options);
    view_.declare_analysis(options, ShortNames::no);
    declare_symbol_options(options, setup_.symbols, ShortNames::no);
  }

  int run(const std::vector<std::string>& operands) override {
    using Output = c2c::ViewOptions::Output;
    if (operands.empty() && !setup_.request.target.is_named()) {
      throw UsageError("c2c needs something to sample",
                       "give it `-- COMMAND` or -p PID, or see 'hotline c2c --help'");
    }
    if (setup_.recording.path == "-") {
      throw UsageError("the report needs standard output", "give -o a file, or use `c2c record`");
    }
    if (view_.output == Output::automatic) view_.output = Output::text;
    if (view_.output == Output::json) setup_.request.streams.output = STDERR_FILENO;
    if (sampling_.wants_callers()) view_.query.callers = c2c::default_callers;
    view_.verbose = setup_.verbose;

    const auto notices = std::make_shared<Notices>();
    const sharing::Source source = sampling_.complete(setup_, operands, *notices);
    session::Recorder recorder(setup_, notices);
    const session::Pipeline& pipeline = recorder.pipeline();
    c2c::Findings findings(pipeline.description(), pipeline.modules(), source, view_, notices);
    c2c::watch_suspects(findings.collector(), recorder.source());
    const int command_status = recorder.run(findings.sinks());
    const int status = findings.present(recorder.source().target_name());
    // A command that failed is the likely reason for too few samples.
    const bool is_open = status == 0 || status == c2c::Findings::undecided_status;
    return is_open && command_status != 0 ? command_status : status;
  }

 private:
  session::RecorderSetup setup_;
  c2c::Sampling sampling_;
  c2c::ViewOptions view_;
};

}  // namespace

std::unique_ptr<Command> make_c2c_command() { return std::make_unique<C2cCommand>(); }

}  // namespace hotline::commands
