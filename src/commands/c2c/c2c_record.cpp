#include "commands/c2c/sampling.h"
#include "commands/c2c/subcommands.h"
#include "commands/console.h"
#include "commands/session_options.h"
#include "session/record/recorder.h"

namespace hotline::commands::c2c {
namespace {

class RecordSubcommand final : public Command {
 public:
  CommandHelp help() const override {
    return {
        "record",
        "Save memory samples for `hotline c2c report`",
        "[-- COMMAND...]",
        {{"hotline c2c record -- ./server", "Record a program into perf.data"},
         {"hotline c2c record -g -p 4711 -- sleep 10", "Ten seconds of a process, with callers"}}};
  }

  void declare(Options& options) override {
    sampling_.declare(options, setup_.request, Sampling::Dialect::record);
    declare_recorder_options(options, setup_);
  }

  int run(const std::vector<std::string>& operands) override {
    // perf takes its `record` options after the dashes: c2c record -- -g -a
    if (!operands.empty() && operands.front().starts_with('-') && !std::exchange(reparsed_, true)) {
      Options options;
      declare(options);
      return run(options.parse(operands));
    }
    const auto notices = std::make_shared<Notices>();
    const sharing::Source source = sampling_.complete(setup_, operands, *notices);
    session::Recorder recorder(setup_, notices);
    if (!setup_.quiet) {
      tell(source == sharing::Source::timer ? "recording timer samples"
                                            : "recording hardware samples");
    }
    // Nothing is reported here, but it takes the analysis to know where to set watchpoints.
    const session::Pipeline& pipeline = recorder.pipeline();
    sharing::Collector collector(pipeline.description(), pipeline.modules(), source);
    watch_suspects(collector, recorder.source());
    std::vector<profile::SampleSink*> sinks;
    if (recorder.source().watchpoints() != nullptr) sinks.push_back(&collector);
    const int status = recorder.run(sinks);
    tell_unless_quiet(*notices, setup_.quiet, setup_.verbose);
    return status;
  }

 private:
  session::RecorderSetup setup_{.recording = {.path = "perf.data"}};
  Sampling sampling_;
  bool reparsed_ = false;
};

}  // namespace

std::unique_ptr<Command> make_record() { return std::make_unique<RecordSubcommand>(); }

}  // namespace hotline::commands::c2c
