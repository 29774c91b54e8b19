#include <atomic>

#include <fmt/format.h>

#include "base/heap.h"
#include "commands/c2c/findings.h"
#include "commands/c2c/sampling.h"
#include "commands/c2c/subcommands.h"
#include "commands/console.h"
#include "commands/plain_terminal.h"
#include "commands/session_options.h"
#include "session/live/live_loop.h"
#include "session/live/live_run.h"
#include "text/c2c/findings_text.h"
#include "tui/c2c/line_list.h"

namespace hotline::commands::c2c {
namespace {

struct TopSettings {
  session::RecorderSetup sampling;
  ViewOptions view;
  double delay = session::LiveLoop::default_delay;
  size_t most_findings = text::c2c::FindingsStyle().most_findings;
  bool zero = false;
};

// One run of `hotline c2c top`.
class LiveFindings {
 public:
  LiveFindings(const TopSettings& settings, sharing::Source source,
               std::shared_ptr<Notices> notices)
      : settings_(settings),
        notices_(std::move(notices)),
        live_(settings.sampling.request, settings.sampling.symbols, notices_),
        findings_(live_.pipeline().description(), live_.pipeline().modules(), source, settings.view,
                  notices_),
        loop_(settings.delay, settings.zero,
              {.show = [this](const session::Refresh& refresh) { show_(refresh); },
               .decay = [this](double factor) { findings_.decay(factor); }}) {
    return_large_blocks_when_freed();
    watch_suspects(findings_.collector(), live_.source());
    const session::RecordingOptions& recording = settings.sampling.recording;
    if (!recording.path.empty()) {
      file_.emplace(recording, live_.pipeline(), notices_, settings.sampling.symbols);
    }
  }

  int browse() {
    tui::Application application(notices_, settings_.view.verbose);
    std::string ending;
    tui::c2c::Setup setup = findings_.browser_setup(application, live_.source().target_name());
    setup.state = [&] { return !ending.empty() ? ending : paused_ ? "paused" : "live"; };
    const auto toggle_zeroing = [&] {
      loop_.set_zeroing(!loop_.is_zeroing());
      application.say(loop_.is_zeroing() ? "Counts are cleared at each refresh" : "Counts fade");
    };
    const auto toggle_pause = [&] {
      paused_ = !paused_;
      // No refresh is left to do it, and the sinks' thread has let go.
      if (!paused_ && !ending.empty()) findings_.publish_to(application);
    };
    setup.more_keys = {{{'f'}, "Pause or resume", toggle_pause, "pause"},
                       {{'z'}, "Clear counts at each refresh, or let them fade", toggle_zeroing}};
    findings_.publish_to(application);
    application.catch_up();
    application.open<tui::c2c::LineList>(std::move(setup));
    int signal = 0;
    show_ = [&](const session::Refresh& refresh) {
      if (!paused_ && !refresh.keeps_shown_counts) findings_.publish_to(application);
      if (refresh.ending) application.post([&ending, why = *refresh.ending] { ending = why; });
    };
    sample_during([&] { signal = application.run(); });
    live_.end_command();
    return signal == 0 ? 0 : 128 + signal;
  }

  int print_pages() {
    show_pages();
    live_.end_command();
    tell(*notices_, settings_.view.verbose);
    return 0;
  }

 private:
  void show_pages() {
    PlainTerminal terminal(true);
    tui::Background analysis(terminal);
    std::string page;
    bool has_ended = false;
    const auto quit_if_done = [&] {
      if (has_ended && !analysis.busy()) terminal.quit();
    };
    const auto show_report = [&](const analysis::c2c::Report& report) {
      findings_.add_notices_of(report);
      page = text::c2c::findings_text(
          report, {.most_findings = settings_.most_findings, .colour = wants_colour()});
      terminal.show_page(page);
      quit_if_done();
    };
    show_ = [&](const session::Refresh& refresh) {
      if (!refresh.keeps_shown_counts) {
        terminal.post_latest(typeid(sharing::Snapshot), [&, job = findings_.analysis_job()] {
          analysis.run(job, show_report);
        });
      }
      if (!refresh.ending) return;
      terminal.post([&] {
        has_ended = true;
        quit_if_done();
      });
    };
    const auto on_key = [&](char key) {
      if (key == 'q' || key == 'Q') terminal.quit();
      if (key == 'z') loop_.set_zeroing(!loop_.is_zeroing());
    };
    sample_during([&] { terminal.run(on_key, [&] { terminal.show_page(page); }); });
  }

  void sample_during(const std::function<void()>& view) {
    session::LiveRun::Work work{findings_.sinks(), settings_.sampling.ingest,
                                std::bind_front(&session::LiveLoop::end, &loop_)};
    if (file_) {
      work.sinks.push_back(&*file_);
      work.file = &file_->output();
    }
    work.sinks.push_back(&loop_);
    live_.run(work, view);
    if (file_) tell(file_->finish());
  }

  const TopSettings& settings_;
  std::shared_ptr<Notices> notices_;
  session::LiveRun live_;
  Findings findings_;
  std::optional<session::RecordingSink> file_;
  session::LiveLoop loop_;
  std::function<void(const session::Refresh&)>
      show_;  // The open view's, called on the ingest thread.
  std::atomic<bool> paused_ = false;
};

class TopSubcommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"top",
            "Watch contended cache lines live",
            "[-- COMMAND...]",
            {{"hotline c2c top -p 4711", "Watch a running process"},
             {"hotline c2c top --stdio -d 5 -- ./server", "A plain page every five seconds"}}};
  }

  void declare(Options& options) override {
    sampling_.declare(options, settings_.sampling.request, Sampling::Dialect::top);
    options.section("Display");
    declare_delay_option(options, settings_.delay);
    options.flag("-z,--zero", settings_.zero,
                 "Clear counts at each refresh, instead of fading them");
    options.flag("--stdio", plain_, "Print plain pages (the default into a pipe)");
    options.action("--tui", [this] { plain_ = false; }, "");
    options.number("-E,--entries", "COUNT", settings_.most_findings,
                   "Show so many findings on a plain page");
    options.text("-o,--output", "FILE", settings_.sampling.recording.path, "Also save the samples");
    options.flag("-v,--verbose", settings_.view.verbose, "Explain the fallbacks that were taken");
    settings_.view.declare_analysis(options, ShortNames::no);
    declare_symbol_options(options, settings_.sampling.symbols);
    options.refuse("-s,--sort,-f,--count-filter,-D,--dump-symtab");
  }

  int run(const std::vector<std::string>& operands) override {
    if (settings_.sampling.recording.path == "-") {
      throw UsageError("the live view needs standard output", "give -o a file");
    }
    const bool plain = plain_.value_or(!is_interactive());
    settings_.view.output = plain ? ViewOptions::Output::text : ViewOptions::Output::browser;
    settings_.sampling.symbols.interactive = true;
    if (sampling_.wants_callers()) settings_.view.query.callers = default_callers;
    const auto notices = std::make_shared<Notices>();
    const sharing::Source source = sampling_.complete(settings_.sampling, operands, *notices);
    LiveFindings live(settings_, source, notices);
    return plain ? live.print_pages() : live.browse();
  }

 private:
  TopSettings settings_;
  Sampling sampling_;
  std::optional<bool> plain_;
};

}  // namespace

std::unique_ptr<Command> make_top() { return std::make_unique<TopSubcommand>(); }

}  // namespace hotline::commands::c2c
