#include "commands/diff/recording_pair.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/missing_names.h"
#include "analysis/waits/wait_explainer.h"
#include "commands/c2c/findings.h"
#include "records/event_stacks.h"
#include "records/same_event.h"
#include "session/few_samples.h"
#include "session/merge/likeness.h"
#include "session/merge/merged_input.h"
#include "session/messages.h"
#include "text/missing_names_text.h"

namespace hotline::commands {
namespace {

using analysis::both_sides;
using analysis::new_side;
using analysis::old_side;
using analysis::Side;

// Watchpoints move from line to line, so their hits are no profile.
bool is_watchpoint(const records::Event& event, const records::RunDescription& run) {
  return event.attr.type == PERF_TYPE_BREAKPOINT &&
         sharing::source_of(run) == sharing::Source::timer;
}

}  // namespace

RecordingPair::RecordingPair(const analysis::BySide<std::string>& paths, const DiffOptions& options,
                             std::shared_ptr<Notices> notices)
    : options_(options), notices_(std::move(notices)) {
  for (const Side side : both_sides) {
    own_notices_[side] = std::make_shared<Notices>();
    inputs_[side] = std::make_unique<session::Input>(
        session::make_module_table(options.symbols, notices_),
        session::InputOptions{paths[side], options.symbols.force, options.merge_core_types, true},
        own_notices_[side]);
  }
  match_events();
  if (options.query.children && !has_stacks()) {
    throw Error("--children needs call graphs in both recordings", "record them with -g");
  }
}

void RecordingPair::match_events() {
  const session::Input& before = *inputs_[old_side];
  const session::Input& after = *inputs_[new_side];
  const records::RunDescription& run = *after.description();
  const auto matches = records::match_events(run, *before.description());
  for (records::EventIndex event = 0; event < matches.size(); ++event) {
    if (!matches[event] || is_watchpoint(run.events[event], run)) continue;
    events_.push_back({*matches[event], event});
    session::check_modes(before, before.description()->events[*matches[event]], after,
                         run.events[event], *notices_);
  }
  std::ranges::stable_partition(
      events_, [&](const auto& pair) { return run.events[pair[new_side]].is_wall_clock(); });
  if (events_.empty()) {
    throw Error(
        "cannot compare recordings of different events: " + session::events_of_both(before, after),
        run.wall_clock() || before.description()->wall_clock() ? "record both with --wall"
                                                               : "record both with the same -e");
  }
  for (const Side side : both_sides) {
    const records::RunDescription& own = *inputs_[side]->description();
    for (records::EventIndex event = 0; event < own.events.size(); ++event) {
      const auto is_it = [&](const auto& pair) { return pair[side] == event; };
      if (!own.events[event].is_metric() || is_watchpoint(own.events[event], own) ||
          std::ranges::any_of(events_, is_it)) {
        continue;
      }
      notices_->add(Severity::warning,
                    fmt::format("{} is left out, because only {} has it",
                                own.events[event].metric_name(), inputs_[side]->name()));
    }
  }
}

bool RecordingPair::has_stacks() const {
  return std::ranges::all_of(inputs_, [](const std::unique_ptr<session::Input>& input) {
    return std::ranges::any_of(input->description()->events, records::has_stacks);
  });
}

bool RecordingPair::wants_cache_lines() const {
  if (options_.cache_lines) return *options_.cache_lines;
  const bool is_old_c2c = sharing::was_made_for_c2c(*inputs_[old_side]->description());
  if (is_old_c2c == sharing::was_made_for_c2c(*inputs_[new_side]->description())) return is_old_c2c;
  notices_->add(Severity::note,
                fmt::format("functions are compared, because only {} is a c2c recording",
                            inputs_[is_old_c2c ? old_side : new_side]->name()));
  return false;
}

analysis::ComparedRun RecordingPair::read_side(Side side, analysis::c2c::Report* contention) {
  using Output = DiffOptions::Output;
  session::Input& input = *inputs_[side];
  analysis::ComparedRun run{input.name()};
  analysis::WaitExplainer waits(*input.description(), input.modules());
  const bool callers =
      has_stacks() && (waits.has_waits() || options_.query.children ||
                       options_.query.grain == analysis::Grain::line ||
                       options_.output == Output::html || options_.output == Output::browser);
  profile::Profile profile(input.description(), input.modules(),
                           waits.widened({.callers = callers}));
  std::vector<profile::SampleSink*> sinks{&profile, &run.spread};
  session::FewSamples few_samples(*input.description(), *own_notices_[side]);
  sinks.push_back(&few_samples);
  std::optional<c2c::Findings> findings;
  if (contention != nullptr) {
    const sharing::Source source = c2c::source_of_recording(*input.description(), input.name());
    findings.emplace(input.description(), input.modules(), source, c2c::ViewOptions(),
                     own_notices_[side]);
    sinks.push_back(&findings->collector());
  }
  session::FilteredSink filtered(options_.samples, input, sinks);
  std::vector<profile::SampleSink*> entries = filtered.entries();
  entries.push_back(&waits);
  input.run(entries, {.callers = callers || findings, .report_truncation = callers && !findings});

  profile::Snapshot snapshot = waits.explain(profile.snapshot());
  filtered.narrow(snapshot);
  run.snapshot = std::make_shared<profile::Snapshot>(std::move(snapshot));
  if (std::ranges::any_of(run.snapshot->threads, &process::ThreadLabel::is_parked) &&
      options_.query.filter.parked == analysis::Parked::folded) {
    own_notices_[side]->add(Severity::note, "parked threads are left out; --parked takes them in");
  }
  if (run.snapshot->counts.empty()) {
    throw Error(filtered.samples_dropped() > 0
                    ? "no sample of " + input.name() + " passes the filters"
                    : input.name() + " has no samples",
                options_.samples.times.empty() || own_notices_[side]->list().empty()
                    ? "there is nothing to compare"
                    : own_notices_[side]->list().back().text);
  }
  if (options_.samples.empty()) few_samples.say_if_mostly_waiting();
  const session::Progress progress("naming addresses");
  if (findings) *contention = findings->analyse(findings->collector().snapshot());
  const bool lines = options_.query.grain == analysis::Grain::line;
  text::add_missing_notices(analysis::find_missing_names(*run.snapshot, {.lines = lines}),
                            {.severity = Severity::warning}, *own_notices_[side]);
  if (const u64 lost = run.snapshot->total.lost; lost > 0 && !findings) {
    own_notices_[side]->add(Severity::warning,
                            fmt::format("{} samples were lost, so its costs are too low", lost));
  }
  session::pass_on_notices(*own_notices_[side], input.name(), *notices_);
  return run;
}

RecordingPair::Compared RecordingPair::read() {
  const bool cache_lines = wants_cache_lines();
  analysis::BySide<analysis::c2c::Report> reports;
  analysis::BySide<analysis::ComparedRun> runs;
  for (const Side side : both_sides) {
    runs[side] = read_side(side, cache_lines ? &reports[side] : nullptr);
  }
  session::check_one_kernel(options_.symbols, *inputs_[old_side], *inputs_[new_side]);

  Compared compared;
  if (cache_lines) {
    compared.contention = analysis::compare_contention({runs[old_side].name, runs[new_side].name},
                                                       std::move(reports));
  }
  compared.code = std::make_shared<analysis::Comparison>(std::move(runs), events_,
                                                         options_.annotation.annotator.sources);
  for (const auto& [old_name, new_name] : compared.code->names().renamed()) {
    notices_->add(Severity::note,
                  fmt::format("{} is compared with {}, which has much the same functions", old_name,
                              new_name));
  }
  return compared;
}

}  // namespace hotline::commands
