#include <optional>

#include <unistd.h>

#include "commands/annotation/sample_history.h"
#include "commands/command.h"
#include "commands/console.h"
#include "commands/live/live_run.h"
#include "commands/top/browser_top.h"
#include "commands/top/live_profile.h"
#include "commands/top/plain_top.h"
#include "commands/top/saved_run.h"
#include "commands/top/symbol_dump.h"
#include "commands/top/top_options.h"

namespace hotline::commands {
namespace {

class TopCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"top",
            "Show the hottest functions live, and open them into instructions",
            "[-- COMMAND...]",
            {{"hotline top", "The whole system, or else your own processes"},
             {"hotline top -g -p 4711", "One process, with call graphs"},
             {"hotline top -- make -j8", "A command and its children"},
             {"hotline top --stdio -s comm,dso", "A plain table, by program and object"}}};
  }

  void declare(Options& options) override { options_.declare(options); }

  int run(const std::vector<std::string>& operands) override {
    settle_options(operands);
    const auto notices = std::make_shared<Notices>();
    LiveRun live(options_.request, options_.symbols, notices);
    const Pipeline& pipeline = live.pipeline();

    // Any key may regroup the browser's list by CPU.
    const bool by_cpu = !*options_.plain || contains(query().keys, analysis::Field::cpu);
    LiveProfile profile({pipeline.description(), pipeline.modules(), {.cpus = by_cpu}},
                        options_.zeroing);
    std::unique_ptr<TopFrontEnd> front_end;
    RefreshClock clock(options_.delay,
                       [&](Refresh kind) { front_end->show(profile.refresh(kind)); });

    TopSetup setup = describe(live, notices);
    setup.set_refresh = [&](double delay, bool zeroing) {
      clock.set_delay(delay);
      profile.set_zeroing(zeroing);
    };
    LiveRun::Work work{
        {&profile.sink(), &clock},
        options_.calls.viewing.ingest_options(),
        [&](const std::string& why) { front_end->show_last(profile.refresh(Refresh::last), why); }};

    std::optional<SavedRun> saved;
    if (!options_.recording.path.empty()) {
      saved.emplace(options_, pipeline, setup);
      for (profile::SampleSink* sink : saved->sinks()) work.sinks.push_back(sink);
    }
    SymbolDump symbol_dump;
    if (options_.dump_symbols) work.sinks.push_back(&symbol_dump);

    const auto history =
        std::make_shared<SampleHistory>(pipeline.description(), pipeline.modules());
    const auto annotation = options_.annotation.session(history);
    if (*options_.plain) {
      front_end = plain_front_end(setup, *annotation);
    } else {
      work.sinks = history->added_to(work.sinks);
      front_end = std::make_unique<BrowserTop>(setup, annotation);
    }
    live.run(work, [&] { front_end->run(); });
    front_end.reset();

    if (options_.dump_symbols) symbol_dump.print_tables(*pipeline.modules());
    if (saved) saved->finish();
    return 0;
  }

 private:
  void settle_options(const std::vector<std::string>& command) {
    if (options_.recording.path == "-") {
      throw UsageError("top needs standard output for itself",
                       "give -o a file, or use `record -o -`");
    }
    if (!options_.plain)
      options_.plain = isatty(STDOUT_FILENO) == 0 || !options_.annotated_symbol.empty();
    options_.request.target.command = command;
    options_.request.call_graph = options_.calls.recording.request();
    options_.request.fields.cpu = true;
    options_.recording.keep_stacks = options_.calls.recording.keep_stacks();
    options_.symbols.interactive = true;
  }

  const CallGraphViewing* calls() const {
    return options_.calls.recording.enabled() ? &options_.calls.viewing : nullptr;
  }

  analysis::HotSpotQuery query() const {
    analysis::HotSpotQuery query = options_.list.query(calls());
    query.filter.hide_idle = true;
    query.filter.hide_kernel = options_.hide_kernel;
    query.filter.hide_user = options_.hide_user;
    query.least_samples = options_.least_samples.value_or(0);
    query.most_rows = options_.rows;
    return query;
  }

  TopSetup describe(LiveRun& live, const std::shared_ptr<Notices>& notices) const {
    TopSetup setup{.query = query(),
                   .columns = options_.list.columns(calls()),
                   .target = {live.source().target_name(), live.source().cpu_count()},
                   .run = live.pipeline().description(),
                   .modules = live.pipeline().modules(),
                   .notices = notices,
                   .verbose = options_.verbose,
                   .delay = options_.delay,
                   .zeroing = options_.zeroing};
    setup.query.events = analysis::event_sets(*setup.run, true).front();
    return setup;
  }

  std::unique_ptr<TopFrontEnd> plain_front_end(const TopSetup& setup,
                                               tui::AnnotationSession& annotation) const {
    PlainSettings settings{.delay = options_.delay,
                           .zeroing = options_.zeroing,
                           .rows = options_.rows,
                           .annotated_symbol = options_.annotated_symbol,
                           .hide_kernel = options_.hide_kernel,
                           .hide_user = options_.hide_user};
    settings.least_samples = options_.least_samples.value_or(settings.least_samples);
    for (const auto& alone : analysis::event_sets(*setup.run, false))
      settings.events.push_back(alone.front());
    // The default is two events on a hybrid CPU, and their ratio means nothing.
    settings.weighted = settings.events.size() > 1 && !options_.request.events.empty();

    text::ListingStyle style = annotation.style;
    style.colour = wants_colour();
    // Input that is no terminal belongs to the command.
    const bool read_keys = options_.request.target.command.empty() || isatty(STDIN_FILENO) != 0;
    return std::make_unique<PlainTop>(setup, settings,
                                      PlainPage(setup, annotation.annotator, style), read_keys);
  }

  TopOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_top_command() { return std::make_unique<TopCommand>(); }

}  // namespace hotline::commands
