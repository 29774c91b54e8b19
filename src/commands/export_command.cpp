#include <algorithm>
#include <memory>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/c2c/analyser.h"
#include "analysis/calls/name_preloader.h"
#include "analysis/hot_spots.h"
#include "commands/annotation/annotation_options.h"
#include "commands/call_graph_options.h"
#include "commands/command.h"
#include "commands/console.h"
#include "commands/destination.h"
#include "commands/list_options.h"
#include "commands/session_options.h"
#include "commands/symbol_options.h"
#include "export/firefox.h"
#include "export/folded.h"
#include "export/html/profile_page.h"
#include "export/pprof.h"
#include "export/svg.h"
#include "records/core_types.h"
#include "session/merge/merged_input.h"
#include "session/messages.h"
#include "sharing/collector.h"
#include "text/missing_names_text.h"

namespace hotline::commands {
namespace {

enum class ExportFormat { html, pprof, firefox, folded, svg };

ExportFormat parse_export_format(std::string_view name) {
  if (name == "html") return ExportFormat::html;
  if (name == "pprof") return ExportFormat::pprof;
  if (name == "firefox") return ExportFormat::firefox;
  if (name == "folded") return ExportFormat::folded;
  if (name == "svg") return ExportFormat::svg;
  throw Error(fmt::format("unknown format '{}'", name), "use html, svg, pprof, firefox or folded");
}

ExportFormat format_for_file(std::string_view path) {
  if (path.ends_with(".html")) return ExportFormat::html;
  if (path.ends_with(".pb.gz") || path.ends_with(".pprof")) return ExportFormat::pprof;
  if (path.ends_with(".json")) return ExportFormat::firefox;
  if (path.ends_with(".folded")) return ExportFormat::folded;
  if (path.ends_with(".svg")) return ExportFormat::svg;
  throw UsageError("no format is named", "add --format html, svg, pprof, firefox or folded");
}

// Those called `name`, with or without their modifiers, or all if it is empty.
std::vector<records::EventIndex> events_called(const std::string& name,
                                               const session::MergedInput& input) {
  const records::RunDescription& run = *input.description();
  std::vector<records::EventIndex> exact;
  std::vector<records::EventIndex> modified;
  std::vector<std::string> names;
  for (const auto& set : analysis::event_sets(run, false)) {
    names.push_back(run.events[set.front()].metric_name());
    if (name.empty() || names.back() == name) exact.push_back(set.front());
    if (names.back().starts_with(name + ":")) modified.push_back(set.front());
  }
  if (exact.empty() && modified.empty()) {
    throw Error(fmt::format("{} has no event '{}'", input.name(), name),
                fmt::format("choose from {}", fmt::join(names, ", ")));
  }
  return exact.empty() ? modified : exact;
}

// At least one stays, so that an empty recording still gives a well-formed export.
void drop_unsampled_events(exports::Subject& subject) {
  std::vector<bool> sampled(subject.snapshot->metric_count());
  for (const profile::Count& count : subject.snapshot->counts) sampled[count.metric] = true;
  const records::EventIndex first = subject.metrics.front();
  std::erase_if(subject.metrics, [&](records::EventIndex event) { return !sampled[event]; });
  if (subject.metrics.empty()) subject.metrics = {first};
}

class ExportCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"export",
            "Write a recording as a web page, or for another tool",
            "",
            {{"hotline export --format html -o profile.html", "One page to send to a colleague"},
             {"hotline export -o flame.svg", "A picture to paste into a ticket"},
             {"hotline export --format pprof -o cpu.pb.gz", "For pprof, Pyroscope and Parca"},
             {"hotline export --format folded | flamegraph.pl", "For FlameGraph and speedscope"}}};
  }

  void declare(Options& options) override {
    declare_input_options(options, input_);
    declare_hybrid_option(options, input_.merge_core_types);
    options.value(
        "--format", "FORMAT",
        [this](std::string_view name) { format_ = parse_export_format(name); },
        "html, svg, pprof, firefox or folded (default: as the name after -o ends)");
    options.text("-o,--output", "FILE", output_, "Where to write (default: standard output)");
    options.text("-e,--event", "NAME", event_, "Only this event");
    options.flag("--no-redact", no_redact_,
                 "Keep the command line, the host name, whole paths and kernel addresses");
    options.flag("-q,--quiet", quiet_, "Print no notices");
    options.flag("-v,--verbose", verbose_, "Explain the fallbacks that were taken");
    declare_filter_options(options, samples_);
    calls_.declare_frames(options);
    declare_own_code_option(options, own_code_);
    annotation_.declare(options);
    declare_symbol_options(options, symbols_);
    declare_runtime_option(options, symbols_);
  }

  int run(const std::vector<std::string>& operands) override {
    if (!operands.empty()) {
      throw UsageError("unexpected argument '" + operands.front() + "'",
                       "name a recording with -i, and the output with -o");
    }
    if (!format_) format_ = format_for_file(output_);
    std::vector<std::string> recordings;
    for (const session::InputOptions& input : input_.each())
      recordings.push_back(input.chosen_path());
    const Destination destination(output_, recordings);
    if (destination.is_terminal() && format_ != ExportFormat::folded) {
      throw UsageError("this format is not for a terminal", "name a file with -o");
    }

    symbols_.force = input_.force;
    if (!records::core_type_in(event_).empty()) input_.merge_core_types = false;
    session::MergedInput input(input_, symbols_, notices_);
    destination.write(convert(read(input)));
    if (!quiet_) tell(*notices_, verbose_);
    return 0;
  }

 private:
  exports::Subject read(session::MergedInput& input) {
    exports::Subject subject{.name = input.name(),
                             .metrics = events_called(event_, input),
                             .inlined = calls_.naming().inlined,
                             .redact = !no_redact_,
                             .attribution = {annotation_.as_sampled, own_code_}};
    analysis::NamePreloader preloader(*input.modules(), calls_.naming());
    std::vector<profile::SampleSink*> sinks{&preloader};
    if (format_ == ExportFormat::html) start_collecting_cache_lines(input);
    if (cache_lines_) sinks.push_back(&*cache_lines_);

    ingest::IngestOptions ingest = calls_.ingest_options();
    ingest.trim_stray_callers = true;
    // The timer samples of c2c have short stacks on purpose.
    const records::RunDescription& run = *input.description();
    ingest.report_truncation =
        !sharing::was_made_for_c2c(run) || sharing::source_of(run) != sharing::Source::timer;
    profile::Detail detail{
        .most_timed_counts = format_ == ExportFormat::firefox ? exports::most_firefox_samples : 0};
    if (format_ == ExportFormat::html && input.parts().size() == 1) detail.keep_times(false);
    const session::MergedInput::Counted counted = input.count(detail, {samples_, ingest}, sinks);
    subject.snapshot = counted.snapshot;
    if (subject.snapshot->counts.empty()) {
      notices_->add(Severity::warning, counted.skipped > 0
                                           ? "no sample passes --time, --cpu, --pid and --tid"
                                           : subject.name + " has no samples");
    }
    drop_unsampled_events(subject);
    if (has_only_names()) keep_first_event(subject);
    return subject;
  }

  void start_collecting_cache_lines(const session::MergedInput& input) {
    const records::RunDescription& run = *input.description();
    const std::optional<sharing::Source> source = sharing::source_of(run);
    if (!source) return;
    if (source == sharing::Source::timer && run.architecture() != Architecture::x86_64) return;
    if (input.parts().size() == 1) {
      cache_lines_.emplace(input.description(), input.modules(), *source);
    } else {
      notices_->add(Severity::note, "cache lines are shown only for one recording at a time");
    }
  }

  // Its stacks have no lines, and one weight.
  bool has_only_names() const {
    return format_ == ExportFormat::folded || format_ == ExportFormat::svg;
  }

  void keep_first_event(exports::Subject& subject) const {
    if (subject.metrics.size() == 1) return;
    subject.metrics.resize(1);
    notices_->add(Severity::note, fmt::format("{} one event, here {}; choose another with -e",
                                              format_ == ExportFormat::svg ? "a flame graph shows"
                                                                           : "folded stacks hold",
                                              subject.metric(subject.metrics.front()).name));
  }

  std::string convert(exports::Subject subject) {
    const session::Progress progress("naming addresses");
    text::add_missing_notices(
        analysis::find_missing_names(*subject.snapshot, {.metrics = subject.metrics}), {},
        *notices_);
    if (format_ != ExportFormat::html) {
      subject.snapshot = analysis::Attributor().attribute(
          subject.snapshot, subject.attribution.as_sampled, subject.naming(!has_only_names()),
          analysis::Reach::across_calls, subject.waits());
    }
    switch (*format_) {
      case ExportFormat::pprof:
        return exports::pprof_profile(subject);
      case ExportFormat::firefox:
        return exports::firefox_profile(subject);
      case ExportFormat::folded:
        return exports::folded_stacks(subject);
      case ExportFormat::svg:
        return exports::flame_graph_svg(subject);
      default:
        return exports::profile_page(subject, {annotation_.annotator, annotation_.style,
                                               analyse_cache_lines(), notices_->list(verbose_)});
    }
  }

  std::optional<analysis::c2c::Report> analyse_cache_lines() {
    if (!cache_lines_) return std::nullopt;
    const sharing::Snapshot snapshot = cache_lines_->snapshot();
    // Plain profiles may carry an empty data source.
    if (snapshot.source == sharing::Source::hardware &&
        snapshot.totals.counters.sum({sharing::Trait::load, sharing::Trait::store}) == 0) {
      return std::nullopt;
    }
    analysis::c2c::Report report = analysis::c2c::Analyser(snapshot.modules).analyse(snapshot, {});
    for (const Notice& notice : report.notices) notices_->add(notice.severity, notice.text);
    return report;
  }

  session::InputListOptions input_;
  std::optional<ExportFormat> format_;
  std::string output_;
  std::string event_;
  bool no_redact_ = false;
  bool own_code_ = false;
  bool quiet_ = false;
  bool verbose_ = false;
  session::SampleFilter samples_;
  CallGraphViewing calls_;
  AnnotationOptions annotation_;
  binary::SymbolOptions symbols_;

  std::shared_ptr<Notices> notices_ = std::make_shared<Notices>();
  std::optional<sharing::Collector> cache_lines_;
};

}  // namespace

std::unique_ptr<Command> make_export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace hotline::commands
