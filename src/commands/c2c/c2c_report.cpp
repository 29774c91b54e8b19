#include <unistd.h>

#include "base/parallel.h"
#include "commands/c2c/data_types.h"
#include "commands/c2c/findings.h"
#include "commands/c2c/subcommands.h"
#include "commands/session_options.h"
#include "session/few_samples.h"
#include "session/input.h"

namespace hotline::commands::c2c {
namespace {

// Naming the data takes as long as reading a million samples. So the first samples of a large
// recording are analysed on another core while the rest are read. The result is thrown away, but
// the analyser remembers the code and the types. It must follow the sinks of `findings`.
class CacheWarmer final : public profile::SampleSink {
 public:
  explicit CacheWarmer(Findings& findings) : findings_(findings) {}

  void on_sample(const profile::Sample& /*sample*/) override {
    constexpr u64 enough_samples = 100'000;
    if (++samples_ == enough_samples) analysis_.start(findings_.analysis_job());
  }

 private:
  Findings& findings_;
  u64 samples_ = 0;
  AsyncTask analysis_;
};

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
    declare_input_options(options, input_);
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
    symbols_.runtimes = false;
    symbols_.interactive = view_.output == Output::browser;
    const auto notices = std::make_shared<Notices>();
    session::Input input(input_, symbols_, notices);
    const sharing::Source source = source_of_recording(*input.description(), input.name());
    const bool hardware = source == sharing::Source::hardware;
    // Timer samples have short stacks on purpose. Hardware samples have some only if they were
    // asked for, and perf's tables then show them.
    const bool tables = view_.output == Output::tables || view_.output == Output::text_and_tables;
    if (hardware && tables && !view_.query.callers) view_.query.callers = default_callers;

    Findings findings(input.description(), input.modules(), source, view_, notices);
    CacheWarmer warmer(findings);
    std::vector<profile::SampleSink*> sinks = findings.sinks();
    if (hardware) sinks.push_back(&warmer);
    session::FewSamples few_samples(*input.description(), *notices);
    sinks.push_back(&few_samples);
    input.run(sinks, {.report_truncation = hardware});
    few_samples.explain(input.name());
    return findings.present(input.name(), [&](tui::Application& application) {
      return std::vector{data_types_key(application, input, input_.force, symbols_)};
    });
  }

 private:
  session::InputOptions input_;
  binary::SymbolOptions symbols_;
  ViewOptions view_;
};

}  // namespace

std::unique_ptr<Command> make_report() { return std::make_unique<ReportSubcommand>(); }

}  // namespace hotline::commands::c2c
