#include "commands/locks/lock_session.h"

#include "analysis/waits/wait_explainer.h"
#include "base/error.h"
#include "commands/console.h"
#include "session/live/live_run.h"
#include "tui/annotation/annotation_view.h"
#include "tui/application.h"
#include "tui/lock_list.h"

namespace hotline::commands {
namespace {

using LockOutput = LockOptions::Output;

// The counts of a live run, which do not fade: a lock's time is summed from the start.
class LiveLocks {
 public:
  explicit LiveLocks(const session::Pipeline& pipeline)
      : explainer_(*pipeline.description(), pipeline.modules()),
        profile_(pipeline.description(), pipeline.modules(),
                 explainer_.widened({.most_counts = profile::Detail::most_live_counts})) {}

  std::vector<profile::SampleSink*> sinks() { return {&explainer_, &profile_}; }

  profile::SharedSnapshot snapshot(bool is_last) {
    using Naming = analysis::WaitExplainer::Naming;
    return std::make_shared<profile::Snapshot>(
        explainer_.explain(profile_.snapshot(), is_last ? Naming::at_once : Naming::in_background));
  }

 private:
  analysis::WaitExplainer explainer_;
  profile::Profile profile_;
};

// A deadlocked command never ends, so the user has to hear of it before the report.
class DeadlockAlarm final : public profile::SampleSink {
 public:
  void on_sample(const profile::Sample& sample) override {
    if (profile::WaitLabel::of(sample.labels).deadlocked_waiter == 0) return;
    if (!std::exchange(has_sounded_, true))
      tell("found a deadlock; Ctrl-C ends the run, and shows it");
  }

 private:
  bool has_sounded_ = false;
};

void print_locks(const LockOptions& options, const profile::SharedSnapshot& snapshot,
                 const Notices& notices) {
  analysis::LockFinder finder;
  const analysis::LockReport report = finder.find(snapshot, options.threads());
  if (options.output == LockOutput::json) {
    return print(text::locks_json(report, notices.list(options.sampling.verbose)));
  }
  for (const text::LockLine& line : text::lay_out_locks(report, options.most_locks)) {
    print(text::terminal_text(line.text, wants_colour()));
  }
  if (!options.sampling.quiet) tell(notices, options.sampling.verbose);
}

void open_lock_list(tui::Application& application, const LockOptions& options,
                    const records::RunDescription& run, tui::LockList::Setup setup) {
  setup.filter = options.threads();
  setup.annotate = [&application, session = options.annotation.session(),
                    wall = *run.wall_clock()](const analysis::NamedFrame& code) {
    application.open<tui::AnnotationView>(session,
                                          analysis::AnnotationRequest{*function_of(code), wall},
                                          code.module->address_of(code.frame.code_offset()));
  };
  application.open<tui::LockList>(std::move(setup));
}

int status_after_view(int signal) { return signal == 0 ? 0 : 128 + signal; }

int browse_live_locks(const LockOptions& options, const std::shared_ptr<Notices>& notices) {
  const session::RecorderSetup& sampling = options.sampling;
  session::LiveRun live(sampling.request, sampling.symbols, notices);
  LiveLocks locks(live.pipeline());
  std::optional<session::RecordingSink> file;
  if (!sampling.recording.path.empty()) {
    file.emplace(sampling.recording, live.pipeline(), notices, sampling.symbols);
  }
  tui::Application application(notices, sampling.verbose);
  std::string state = "live";
  open_lock_list(application, options, *live.pipeline().description(),
                 {.subject = live.source().target_name(), .state = [&] { return state; }});
  const auto show = [&](const session::Refresh& refresh) {
    if (refresh.ending && refresh.ending->empty()) return;
    application.publish(locks.snapshot(refresh.ending.has_value()));
    if (refresh.ending) application.post([&state, why = *refresh.ending] { state = why; });
  };
  session::LiveLoop loop(options.delay, false, {show, [](double /*factor*/) {}});
  session::LiveRun::Work work{locks.sinks(), sampling.ingest,
                              std::bind_front(&session::LiveLoop::end, &loop),
                              file ? &file->output() : nullptr};
  if (file) work.sinks.push_back(&*file);
  work.sinks.push_back(&loop);
  int signal = 0;
  live.run(work, [&] { signal = application.run(); });
  if (file) tell(file->finish());
  live.end_command();
  return status_after_view(signal);
}

}  // namespace

int read_locks(const LockOptions& options) {
  const auto notices = std::make_shared<Notices>();
  session::MergedInput input(options.input, options.sampling.symbols, notices);
  if (!input.description()->wall_clock()) {
    throw Error("there is only running time in " + input.name(),
                "record with --wall, or give `hotline locks` a command or -p PID");
  }
  const profile::SharedSnapshot snapshot = input.count({}, {options.samples}).snapshot;
  if (options.output != LockOutput::browser) {
    print_locks(options, snapshot, *notices);
    return 0;
  }
  tui::Application application(notices, options.sampling.verbose);
  application.publish(snapshot);
  open_lock_list(application, options, *input.description(), {.subject = input.name()});
  return status_after_view(application.run());
}

int watch_locks(const LockOptions& options) {
  const auto notices = std::make_shared<Notices>();
  if (options.output == LockOutput::browser) return browse_live_locks(options, notices);
  session::Recorder recorder(options.sampling, notices);
  LiveLocks locks(recorder.pipeline());
  DeadlockAlarm alarm;
  std::vector<profile::SampleSink*> sinks = locks.sinks();
  if (!options.sampling.quiet) sinks.push_back(&alarm);
  const int status = recorder.run(sinks);
  print_locks(options, locks.snapshot(true), *notices);
  return status;
}

}  // namespace hotline::commands
