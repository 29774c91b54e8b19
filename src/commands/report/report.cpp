#include "commands/report/report.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include "analysis/c2c/data_uses.h"
#include "analysis/calls/name_preloader.h"
#include "analysis/timeline/latency.h"
#include "base/notices.h"
#include "base/parallel.h"
#include "base/printable.h"
#include "commands/browse.h"
#include "commands/c2c/data_types.h"
#include "commands/c2c/findings.h"
#include "commands/console.h"
#include "commands/file_summary.h"
#include "profile/profile.h"
#include "profile/snapshot.h"
#include "records/event_stacks.h"
#include "session/few_samples.h"
#include "session/messages.h"
#include "session/runtime_advice.h"
#include "text/hot_spot_json.h"
#include "text/missing_names_text.h"
#include "text/no_rows_text.h"
#include "text/waits/times_comment.h"
#include "tui/application.h"
#include "tui/browser/recording_header.h"
#include "tui/pager.h"

namespace hotline::commands {
namespace {

// A recording's browser sleeps until something wakes it. While the returned thread lives, it is
// woken as debuginfod makes progress, and gets the snapshot again when there are new names.
// Without DEBUGINFOD_URLS there is nothing to wait for, and no thread.
std::jthread watch_downloads(tui::Application& application, tui::RunFeed& feed,
                             profile::SharedSnapshot snapshot, const Notices& notices) {
  if (std::getenv("DEBUGINFOD_URLS") == nullptr) return {};
  const u64 first_version = snapshot->modules->names_version();
  return std::jthread(
      [&application, &feed, &notices, snapshot, first_version](const std::stop_token& stop) {
        constexpr std::chrono::milliseconds interval{500};
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any sleeper;
        u64 seen_version = first_version;
        std::string seen_notices;
        while (!sleeper.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
          const u64 version = snapshot->modules->names_version();
          if (std::exchange(seen_version, version) != version) {
            application.post([&feed] { feed.publish_again(); });
          }
          std::string texts;
          for (const Notice& notice : notices.list(true)) texts += notice.text;
          if (std::exchange(seen_notices, texts) != texts) application.post([] {});
        }
      });
}

}  // namespace

using analysis::Field;

Report::Report(const ReportOptions& options, std::shared_ptr<Notices> notices)
    : options_(options),
      list_(options.list),
      samples_(options.samples),
      notices_(std::move(notices)),
      input_(std::make_shared<session::MergedInput>(options.input, options.symbols, notices_)) {
  // The short stacks of a c2c recording would only clutter a list of data.
  if (std::ranges::any_of(input_->description()->events, records::has_stacks) &&
      (options.calls.was_asked_for() || !needs_data(options.list.query(nullptr).keys))) {
    calls_ = &options.calls;
  }
  if (input_->description()->wall_clock()) list_.expect_waits();
  query_ = list_.query(calls_);
  // As in perf, --pid and --tid only hide rows here, and leave the totals alone.
  for (const Field key : {Field::tgid, Field::tid})
    query_.filter.values[key] = std::exchange(samples_.filter.values[key], {});
  query_.attribution.as_sampled = options.annotation.as_sampled;
  query_.filter.hide_unresolved = options.hide_unresolved;
  query_.is_latency = options.latency;
  if (options.latency && input_->parts().size() > 1) {
    throw UsageError("--latency needs one clock", "give one recording at a time");
  }
  if (options.latency || contains(query_.keys, Field::time)) {
    for (const auto& part : input_->parts()) part->require_times();
  }
}

void Report::print_tables() {
  count_samples(nullptr);
  auto [tables, missing] = analyse(!options_.quiet);
  text::TableStyle style = options_.table;
  style.columns = list_.columns(calls_);
  style.headings = !options_.quiet;
  style.verbose = options_.verbose;
  if (!options_.verbose) style.screen_width = output_width();
  if (options_.header) print(headers());
  if (!query_.hierarchy) lift_filtered_columns(style.columns, tables);
  if (style.headings) {
    print(fmt::format("# Total Lost Samples: {}\n#\n", run_->snapshot->total.lost));
    print(text::times_comment(*run_->snapshot, query_.filter));
  }
  for (const analysis::SharedHotSpots& spots : tables) {
    text::write_hot_spot_table(*spots, style, print);
    print("\n\n");
  }
  if (!options_.quiet) print(text::missing_names_note(missing, options_.verbose));
  for (analysis::SharedHotSpots& spots : tables) discard(std::move(spots));
}

void Report::print_json() {
  count_samples(nullptr);
  const auto [tables, missing] = analyse(true);
  print(text::hot_spots_json(*run_->snapshot, skipped_, tables, missing,
                             notices_->list(options_.verbose)));
}

int Report::browse() {
  const auto history = std::make_shared<session::SampleHistory>(input_, options_.samples);
  count_samples(history.get());
  tui::BrowserSetup setup{.query = query_,
                          .columns = list_.columns(calls_),
                          .event_sets = sampled_event_sets(),
                          .verbose = options_.verbose};
  if (setup.event_sets.empty()) {
    tell(*notices_, options_.verbose);
    return 0;
  }
  setup.has_data = needs_data(query_.keys);
  setup.has_time_quanta = contains(query_.keys, Field::time);
  setup.query.metrics = setup.event_sets.front();
  setup.header = [this](const analysis::HotSpots& spots, int width) {
    return tui::recording_header(input_->name(), spots, width);
  };
  tui::Application application(notices_, options_.verbose);
  const auto show_header = [&](const tui::Selection& /*selection*/) {
    application.open<tui::Pager>(input_->name(), headers());
  };
  setup.actions.push_back({{'i'}, "Show what the recording says about itself", show_header});
  if (input_->parts().size() == 1 && sharing::was_made_for_c2c(*input_->description())) {
    const tui::Binding key = c2c::data_types_key(application, *input_->parts().front(),
                                                 options_.input.force, options_.symbols);
    setup.actions.push_back({key.keys, key.help, [key](const tui::Selection&) { key.action(); }});
  }
  tui::RunFeed feed(application, recount_with(history));
  feed.take(run_);
  if (run_->timeline.size() > 0) feed.announce_episodes(setup.query.metrics.front());
  open_browser(application, feed, std::move(setup), options_.annotation.session(history));
  const std::jthread downloads = watch_downloads(application, feed, run_->snapshot, *notices_);
  const int signal = application.run();
  return signal == 0 ? 0 : 128 + signal;
}

bool Report::has_times() const {
  return std::ranges::any_of(input_->description()->events, [](const records::Event& event) {
    return event.has(PERF_SAMPLE_TIME);
  });
}

Report::Counting Report::counting(bool for_browser) const {
  ingest::IngestOptions ingest = options_.calls.ingest_options();
  ingest.callers = calls_ != nullptr && (for_browser || query_.needs_callers());
  const profile::Detail detail{
      .callers = ingest.callers,
      .labels =
          labels_needed(for_browser ? analysis::keys_to_regroup_by(query_.keys) : query_.keys),
      .time_quantum = options_.time_quantum};
  if (needs_data(query_.keys)) {
    for (const auto& part : input_->parts())
      c2c::source_of_recording(*part->description(), part->name());
    ingest.make_deriver = analysis::c2c::make_data_labeller;
    // A pointer's type may be known only to a caller.
    ingest.callers = true;
    ingest.report_truncation = false;
  }
  return {detail, ingest};
}

// A range's weights by latency depend on the rest of the run, so those are never counted again.
tui::RunFeed::Recount Report::recount_with(std::shared_ptr<session::SampleHistory> history) const {
  if (options_.latency) return {};
  return [history = std::move(history), how = counting(true)](tui::RunFeed::Ranges ranges) {
    return history->count(how.detail, how.ingest, std::move(ranges));
  };
}

void Report::count_samples(session::SampleHistory* history) {
  auto [detail, ingest] = counting(history != nullptr);
  if (options_.latency || (history != nullptr && input_->parts().size() == 1 && has_times())) {
    detail.keep_times(false);
  }
  // Its weights come from the timeline, so no count may be dropped there.
  if (options_.latency) detail.overflow = profile::Timeline::Overflow::widen;
  // The browser shows functions before DWARF is read, so it must not wait for that here.
  analysis::NamePreloader preloader(*input_->modules(), query_.naming());
  std::vector<profile::SampleSink*> sinks;
  // Of several recordings, most modules will be dropped for another of the same build.
  if (history == nullptr && input_->parts().size() == 1) sinks.push_back(&preloader);
  session::FewSamples few_samples(*input_->description(), *notices_);
  const bool is_whole = input_->parts().size() == 1 && samples_.empty();
  if (history != nullptr) sinks = history->added_to({});
  using enum session::RuntimeAdvice::Scope;
  session::RuntimeAdvice advice(*input_->modules(), *notices_,
                                history != nullptr ? all : interpreters);
  if (is_whole) sinks.insert(sinks.end(), {&few_samples, &advice});
  const session::MergedInput::Counted counted = input_->count(detail, {samples_, ingest}, sinks);
  profile::Snapshot& whole = *counted.snapshot;
  if (options_.latency) {
    analysis::note_coarse_latency(whole.timeline, *notices_);
    whole = analysis::weighed_by_latency(
        std::move(whole), analysis::event_sets(*input_->description(), false).front().front());
  }
  run_ = std::make_shared<profile::TimedRun>(std::move(whole));
  skipped_ = counted.skipped;
  if (is_whole) {
    few_samples.explain(input_->name());
    advice.update();
  } else if (run_->snapshot->counts.empty() && (skipped_ == 0 || samples_.times.empty() ||
                                                !samples_.filter.values_of(Field::cpu).empty())) {
    notices_->add(Severity::warning,
                  skipped_ > 0 ? "no sample passes --cpu"
                               : input_->name() + (input_->parts().size() > 1 ? " have" : " has") +
                                     " no samples");
  }
  add_notices();
}

std::string Report::headers() const {
  std::string text;
  for (const std::unique_ptr<session::Input>& part : input_->parts()) {
    if (input_->parts().size() > 1) text += fmt::format("# {}\n", printable(part->name()));
    text += header_text(*part);
  }
  return text;
}

void Report::add_notices() const {
  if (query_.attribution.own_code && calls_ == nullptr) {
    notices_->add(
        Severity::note,
        "without stacks, --own-code leaves calls into libraries as they are; record with -g");
  }
  const auto has_branches = [](const records::Event& event) {
    return event.has(PERF_SAMPLE_BRANCH_STACK) &&
           (event.attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) == 0;
  };
  if (!options_.no_branch_stack && std::ranges::any_of(run_->snapshot->run->events, has_branches)) {
    notices_->add(Severity::note,
                  "the rows are sampled addresses and not branches, as with --no-branch-stack");
  }
}

std::vector<std::vector<records::EventIndex>> Report::sampled_event_sets() const {
  const records::RunDescription& run = *run_->snapshot->run;
  auto sets = analysis::event_sets(run, options_.group.value_or(true));
  // As in perf, --group makes one group of events that were recorded in none.
  const auto is_single = [](const auto& set) { return set.size() == 1; };
  if (options_.group.value_or(false) && std::ranges::all_of(sets, is_single)) {
    for (; sets.size() > 1; sets.erase(sets.begin() + 1)) sets[0].push_back(sets[1].front());
  }
  std::vector<bool> sampled(run.events.size());
  for (const profile::Count& count : run_->snapshot->counts) sampled[count.metric] = true;
  std::erase_if(sets, [&](const auto& set) {
    return std::ranges::none_of(set, [&](records::EventIndex event) { return sampled[event]; });
  });
  return sets;
}

std::vector<analysis::SharedHotSpots> Report::find_tables() const {
  const session::Progress progress("naming addresses");
  auto finder = std::make_shared<analysis::HotSpotFinder>();
  analysis::HotSpotQuery query = query_;
  std::vector<analysis::SharedHotSpots> tables;
  for (const std::vector<records::EventIndex>& events : sampled_event_sets()) {
    query.metrics = events;
    tables.push_back(finder->find(run_->snapshot, query));
  }
  discard(std::move(finder));
  const auto is_empty = [](const analysis::SharedHotSpots& spots) { return spots->rows.empty(); };
  if (!tables.empty() && std::ranges::all_of(tables, is_empty)) {
    notices_->add(Severity::warning, text::why_no_rows(*tables.front()));
  }
  return tables;
}

Report::Analysis Report::analyse(bool with_missing) const {
  Analysis found;
  parallel_for(with_missing ? 2 : 1, [&](size_t part, size_t /*worker*/) {
    if (part == 0) {
      found.tables = find_tables();
    } else {
      found.missing = analysis::find_missing_names(
          *run_->snapshot, {.filter = query_.filter, .lines = query_.needs_lines()});
    }
  });
  return found;
}

// As in perf, a key that is filtered to one name is said once above the table, and not in each row.
void Report::lift_filtered_columns(analysis::Fields& columns,
                                   const std::vector<analysis::SharedHotSpots>& tables) const {
  // One plain name may stand for several functions, which only their column tells apart.
  const auto has_other_functions = [&](const std::string& name) {
    const auto is_other = [&](const analysis::HotSpot& row) {
      return row.place->code.function != name;
    };
    return std::ranges::any_of(
        tables, [&](const auto& spots) { return std::ranges::any_of(spots->rows, is_other); });
  };
  analysis::Fields rest = columns;
  for (const Field key : {Field::dso, Field::comm, Field::symbol}) {
    const std::vector<std::string>& names = query_.filter.values_of(key);
    if (names.size() != 1 || (key == Field::symbol && has_other_functions(names.front()))) continue;
    if (std::erase(rest, key) == 0 || options_.quiet) continue;
    print(fmt::format("# {}: {}\n", name_of(key), printable(names.front())));
  }
  if (std::ranges::any_of(rest, analysis::is_key)) columns = rest;
}

}  // namespace hotline::commands
