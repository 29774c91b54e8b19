#include <unistd.h>

#include "commands/c2c/findings.h"
#include "commands/c2c/rehearsal.h"
#include "commands/c2c/subcommands.h"
#include "commands/few_samples.h"
#include "commands/input.h"

namespace hotline::commands::c2c {
namespace {

class ReportSubcommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"report",
            "Show the contended cache lines of a recording",
            "",
            {{"hotline c2c report", "Browse perf.data"},
             {"hotline c2c report --stdio -NN -c tid,iaddr", "The findings, then perf's tables"},
             {"hotline c2c report --format json --fail-above 5", "For a script, or for CI"}}};
  }

  void declare(Options& options) override {
    input_.declare(options);
    options.flag("-v,--verbose", view_.verbose, "Explain the fallbacks that were taken");
    view_.declare_output(options);
    view_.declare_callers(options);
    view_.declare_analysis(options, ShortNames::yes);
    declare_symbol_options(options, symbols_);
    options.refuse("--stitch-lbr");
  }

  int run(const std::vector<std::string>& operands) override {
    using Output = ViewOptions::Output;
    if (!operands.empty()) {
      throw UsageError("unexpected argument '" + operands.front() + "'",
                       "name a recording with -i");
    }
    if (view_.output == Output::automatic) {
      view_.output =
          isatty(STDOUT_FILENO) != 0 && !view_.fail_above ? Output::browser : Output::text;
    }
    symbols_.force = input_.force;
    symbols_.interactive = view_.output == Output::browser;
    const auto notices = std::make_shared<Notices>();
    Input input(input_, symbols_, notices);
    const sharing::Source source = source_of_recording(*input.description(), input.name());
    const bool hardware = source == sharing::Source::hardware;
    // Timer samples have short stacks on purpose. Hardware samples have some only if they were
    // asked for, and perf's tables then show them.
    const bool tables = view_.output == Output::tables || view_.output == Output::text_and_tables;
    if (hardware && tables && !view_.query.callers) view_.query.callers = default_callers;

    Findings findings(input.description(), input.modules(), source, view_, notices);
    Rehearsal rehearsal(findings);
    std::vector<profile::SampleSink*> sinks = findings.sinks();
    if (hardware) sinks.push_back(&rehearsal);
    FewSamples few_samples(*input.description(), *notices);
    sinks.push_back(&few_samples);
    input.run(sinks, {.report_truncation = hardware});
    few_samples.explain(input.name());
    return findings.present(input.name());
  }

 private:
  InputOptions input_;
  binary::SymbolOptions symbols_;
  ViewOptions view_;
};

}  // namespace

std::unique_ptr<Command> make_report() { return std::make_unique<ReportSubcommand>(); }

}  // namespace hotline::commands::c2c
