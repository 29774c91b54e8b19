#include <algorithm>
#include <memory>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include "base/printable.h"
#include "commands/browse.h"
#include "commands/command.h"
#include "commands/console.h"
#include "commands/file_summary.h"
#include "commands/progress.h"
#include "commands/report_options.h"
#include "profile/profile.h"
#include "records/event_stacks.h"
#include "text/hot_spot_json.h"
#include "tui/browser/recording_header.h"
#include "tui/pager.h"

namespace hotline::commands {
namespace {

// One run of `hotline report`, from an opened recording to its output.
class Report {
 public:
  Report(const ReportOptions& options, std::shared_ptr<Notices> notices)
      : options_(options),
        notices_(std::move(notices)),
        input_(options.input, options.symbols, notices_),
        calls_(has_stacks() ? &options.calls : nullptr),
        query_(options.list.query(calls_)) {
    query_.filter.pids = options.samples.pids;
    query_.filter.tids = options.samples.tids;
    query_.filter.hide_unresolved = options.hide_unresolved;
  }

  void print_tables() {
    count_samples(false);
    text::TableStyle style = options_.table;
    style.columns = table_columns();
    style.headings = !options_.quiet;
    style.verbose = options_.verbose;
    if (options_.header) print(header_text(input_));
    if (style.headings) print(fmt::format("# Total Lost Samples: {}\n#\n", snapshot_->total.lost));
    for (const analysis::SharedHotSpots& spots : find_tables()) {
      text::write_hot_spot_table(*spots, style, print);
      print("\n\n");
    }
  }

  void print_json() {
    count_samples(false);
    const std::vector<analysis::SharedHotSpots> tables = find_tables();
    print(text::hot_spots_json(*snapshot_, skipped_, tables, notices_->list(options_.verbose)));
  }

  // Returns the exit status.
  int browse() {
    count_samples(true);
    tui::BrowserSetup setup{.query = query_,
                            .columns = options_.list.columns(calls_),
                            .event_sets = sampled_event_sets(),
                            .verbose = options_.verbose};
    if (setup.event_sets.empty()) throw Error(input_.name() + " has no samples to browse");
    setup.query.events = setup.event_sets.front();
    setup.header = [this](const analysis::HotSpots& spots, int width) {
      return tui::recording_header(input_.name(), spots, width);
    };
    tui::Application application(notices_, options_.verbose);
    setup.actions.push_back({{'i'}, "Show what the recording says about itself", [&](const auto&) {
                               application.open<tui::Pager>(input_.name(), header_text(input_));
                             }});
    application.publish(snapshot_);
    open_browser(application, std::move(setup));
    const int signal = application.run();
    return signal == 0 ? 0 : 128 + signal;
  }

 private:
  bool any_event_has(u64 sample_fields) const {
    return std::ranges::any_of(input_.description()->events, [&](const records::Event& event) {
      return !event.is_dummy() && event.has(sample_fields);
    });
  }

  bool has_stacks() const {
    return std::ranges::any_of(input_.description()->events, records::has_stacks);
  }

  // The browser can regroup, so it needs every detail.
  void count_samples(bool for_browser) {
    const bool callers = query_.calls || (for_browser && calls_);
    profile::Profile profile(
        input_.description(), input_.modules(),
        {.callers = callers, .cpus = for_browser || contains(query_.keys, analysis::Field::cpu)});
    FilteredSink filtered(options_.samples.without_threads(), input_, profile);
    ingest::IngestOptions ingest = options_.calls.ingest_options();
    ingest.callers = callers;
    input_.run({filtered.entry()}, ingest);
    snapshot_ = std::make_shared<profile::Snapshot>(profile.snapshot());
    skipped_ = filtered.samples_dropped();

    if (snapshot_->counts.empty()) {
      notices_->add(Severity::warning, skipped_ > 0 ? "no sample passes --time and --cpu"
                                                    : input_.name() + " has no samples");
    }
    if (any_event_has(PERF_SAMPLE_BRANCH_STACK) && !options_.no_branch_stack) {
      notices_->add(Severity::note,
                    "the rows are sampled addresses and not branches, as with --no-branch-stack");
    }
  }

  std::vector<std::vector<records::EventIndex>> sampled_event_sets() const {
    const records::RunDescription& run = *snapshot_->run;
    auto sets = analysis::event_sets(run, options_.group.value_or(true));
    // As in perf, --group makes one group of events that were recorded in none.
    if (options_.group == true &&
        std::ranges::all_of(sets, [](auto& set) { return set.size() == 1; })) {
      std::vector<records::EventIndex> all;
      for (const auto& set : sets) all.push_back(set.front());
      sets = {all};
    }
    std::vector<bool> sampled(run.events.size());
    for (const profile::Count& count : snapshot_->counts) sampled[count.event] = true;
    std::erase_if(sets, [&](const auto& set) {
      return std::ranges::none_of(set, [&](records::EventIndex event) { return sampled[event]; });
    });
    return sets;
  }

  std::vector<analysis::SharedHotSpots> find_tables() const {
    const Progress progress("naming addresses");
    analysis::HotSpotFinder finder;
    analysis::HotSpotQuery query = query_;
    std::vector<analysis::SharedHotSpots> tables;
    for (const std::vector<records::EventIndex>& events : sampled_event_sets()) {
      query.events = events;
      tables.push_back(finder.find(snapshot_, query));
    }
    return tables;
  }

  // As in perf, a key that is filtered to one name is said once, above the table.
  analysis::Fields table_columns() const {
    using analysis::Field;
    analysis::Fields columns = options_.list.columns(calls_);
    if (query_.hierarchy) return columns;
    const analysis::Filter& filter = query_.filter;
    for (const auto& [key, names] :
         {std::pair(Field::dso, &filter.dsos), std::pair(Field::comm, &filter.comms),
          std::pair(Field::symbol, &filter.symbols)}) {
      if (names->size() != 1 || !contains(columns, key)) continue;
      if (std::ranges::count_if(columns, analysis::is_key) == 1) break;
      std::erase(columns, key);
      if (!options_.quiet)
        print(fmt::format("# {}: {}\n", name_of(key), printable(names->front())));
    }
    return columns;
  }

  const ReportOptions& options_;
  std::shared_ptr<Notices> notices_;
  Input input_;
  const CallGraphViewing* calls_;
  analysis::HotSpotQuery query_;
  profile::SharedSnapshot snapshot_;
  u64 skipped_ = 0;
};

class ReportCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"report",
            "Browse a recording, or print its hot spots",
            "",
            {{"hotline report", "Browse perf.data"},
             {"hotline report -i old.data --stdio -s srcline", "The hottest source lines"},
             {"hotline report --no-children -g none --format json", "The rows, for a script"}}};
  }

  void declare(Options& options) override { options_.declare(options); }

  int run(const std::vector<std::string>& operands) override {
    if (!operands.empty()) {
      throw UsageError("unexpected argument '" + operands.front() + "'",
                       "name a recording with -i, or part of a function with --symbol-filter");
    }
    using Output = ReportOptions::Output;
    options_.symbols.force = options_.input.force;
    const auto notices = std::make_shared<Notices>();
    if (options_.header_only) {
      print_header_only(options_.input, *notices);
    } else if (options_.statistics) {
      print_statistics(options_.input, *notices);
    } else if (options_.output == Output::json) {
      Report(options_, notices).print_json();
      return 0;
    } else if (wants_browser()) {
      options_.symbols.interactive = true;
      return Report(options_, notices).browse();
    } else {
      Report(options_, notices).print_tables();
    }
    if (!options_.quiet) tell(*notices, options_.verbose);
    return 0;
  }

 private:
  // Standard input may be the recording, so it has no say.
  bool wants_browser() const {
    if (options_.output != ReportOptions::Output::automatic) {
      return options_.output == ReportOptions::Output::browser;
    }
    return isatty(STDOUT_FILENO) && !options_.header && options_.table.separator.empty();
  }

  ReportOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace hotline::commands
