#include "commands/c2c/findings.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/c2c/doubt.h"
#include "commands/annotation/annotation_options.h"
#include "commands/console.h"
#include "session/messages.h"
#include "text/c2c/findings_json.h"
#include "text/c2c/findings_text.h"
#include "tui/annotation/annotation_view.h"
#include "tui/c2c/line_list.h"

namespace hotline::commands::c2c {
namespace {

using analysis::c2c::Report;
using sharing::Source;
using Output = ViewOptions::Output;

[[noreturn]] void refuse_for_lack_of_samples(const std::string& name) {
  throw Error(name + " has no memory samples",
              "make a recording that has with `hotline c2c record -- COMMAND`");
}

bool has_spe_trace(const records::RunDescription& run) {
  return std::ranges::any_of(run.events, [&run](const records::Event& event) {
    const auto pmu = std::ranges::find(run.pmus, event.attr.type, &records::PmuMapping::type);
    return (pmu == run.pmus.end() ? event.name : pmu->name).starts_with("arm_spe");
  });
}

// A live run's come and go, so each has a topic.
void pass_on_notices(const Report& report, Notices& notices) {
  constexpr size_t most = 4;
  for (size_t index = 0; index < most; ++index) {
    const std::string topic = fmt::format("c2c {}", index);
    if (index < report.notices.size()) {
      notices.set(topic, report.notices[index].severity, report.notices[index].text);
    } else {
      notices.withdraw(topic);
    }
  }
}

// The event that sampled an instruction, since loads and stores have one each.
records::EventIndex event_at(const profile::Snapshot& snapshot, const profile::Frame& code) {
  for (const profile::Count& count : snapshot.counts) {
    const bool watched = snapshot.run->events[count.metric].attr.type == PERF_TYPE_BREAKPOINT;
    if (!watched && snapshot.leaf_of(count) == code) return count.metric;
  }
  return snapshot.counts.empty() ? 0 : snapshot.counts.front().metric;
}

void annotate(tui::Application& application, const std::shared_ptr<tui::AnnotationSession>& session,
              const analysis::c2c::Site& site) {
  const profile::SharedSnapshot snapshot = application.latest<profile::Snapshot>();
  const binary::Module& module = snapshot->module_of(site.code);
  const binary::Symbol* function = module.function_at_offset(site.code.offset);
  if (function == nullptr) {
    throw Error(fmt::format("no function of {} is known there", module.name()));
  }
  application.open<tui::AnnotationView>(
      session, analysis::AnnotationRequest{{module.id(), function}, event_at(*snapshot, site.code)},
      module.address_of(site.code.offset));
}

}  // namespace

Source source_of_recording(const records::RunDescription& run, const std::string& name) {
  if (has_spe_trace(run)) {
    throw Error(name + " holds an Arm SPE trace, which hotline cannot decode yet",
                "use `perf c2c report` on it");
  }
  const std::optional<Source> source = sharing::source_of(run);
  if (!source) refuse_for_lack_of_samples(name);
  const Architecture architecture = run.architecture();
  if (source == Source::timer && architecture != Architecture::x86_64) {
    throw Error(fmt::format("{} is from {}, and timer samples show memory accesses only on x86-64",
                            name, name_of(architecture)));
  }
  return *source;
}

Findings::Findings(std::shared_ptr<const records::RunDescription> run,
                   std::shared_ptr<const binary::ModuleTable> modules, Source source,
                   ViewOptions options, std::shared_ptr<Notices> notices)
    : options_(std::move(options)),
      notices_(std::move(notices)),
      collector_(run, modules, source, options_.line_size()),
      analyser_(std::make_shared<analysis::c2c::Analyser>(modules)) {
  if (options_.output == Output::tables && source == Source::timer) {
    throw Error("perf's tables need hardware samples, and these are from the timer",
                "use --format text or json");
  }
  if (options_.output == Output::browser) {
    profile::Detail detail{.callers = false};
    if (run->live) detail.most_counts = profile::Detail::most_live_counts;
    profile_.emplace(run, modules, detail);
    if (!options_.query.callers) options_.query.callers = default_callers;
  }
}

std::vector<profile::SampleSink*> Findings::sinks() {
  if (profile_) return {&collector_, &*profile_};
  return {&collector_};
}

void Findings::decay(double factor) {
  collector_.decay(factor);
  if (profile_) profile_->decay(factor);
}

std::function<Report()> Findings::analysis_job() {
  return
      [analyser = analyser_, snapshot = std::make_shared<sharing::Snapshot>(collector_.snapshot()),
       query = options_.query] { return analyser->analyse(*snapshot, query); };
}

void Findings::add_notices_of(const Report& report) const { pass_on_notices(report, *notices_); }

void Findings::publish_to(tui::Application& application) {
  application.publish(std::make_shared<const profile::Snapshot>(profile_->snapshot()));
  application.publish(std::make_shared<const sharing::Snapshot>(collector_.snapshot()));
}

Report Findings::analyse(const sharing::Snapshot& snapshot) const {
  Report report = analyser_->analyse(snapshot, options_.query);
  pass_on_notices(report, *notices_);
  return report;
}

tui::c2c::Setup Findings::browser_setup(tui::Application& application, std::string subject) const {
  return {
      .subject = std::move(subject),
      .analyser = analyser_,
      .query = options_.query,
      .tables = options_.tables,
      .annotate = [&application, session = AnnotationOptions().session()](
                      const analysis::c2c::Site& site) { annotate(application, session, site); },
      .on_report = [notices =
                        notices_](const Report& report) { pass_on_notices(report, *notices); }};
}

int Findings::browse(const std::string& subject, const KeyMaker& more_keys) {
  tui::Application application(notices_, options_.verbose);
  publish_to(application);
  application.catch_up();
  tui::c2c::Setup setup = browser_setup(application, subject);
  if (more_keys) setup.more_keys = more_keys(application);
  application.open<tui::c2c::LineList>(std::move(setup));
  const int signal = application.run();
  if (signal == 0 && options_.fail_above) return enforce_limit(analyse(collector_.snapshot()));
  return signal == 0 ? 0 : 128 + signal;
}

std::string Findings::text_of(const Report& report) const {
  const bool hardware = report.source == Source::hardware;
  switch (options_.output) {
    case Output::json:
      return text::c2c::findings_json(report, notices_->list(options_.verbose));
    case Output::tables:
      return text::c2c::perf_tables(report, options_.tables);
    case Output::totals:
      return hardware ? text::c2c::totals_tables(report) : text::c2c::summary_of(report) + ".\n";
    default:
      break;
  }
  text::c2c::FindingsStyle style{.colour = wants_colour()};
  if (options_.query.show_all) style.most_findings = style.most_accesses_a_field = SIZE_MAX;
  std::string text = text::c2c::findings_text(report, style);
  if (hardware && options_.output == Output::text_and_tables) {
    text += "\n" + text::c2c::perf_tables(report, options_.tables);
  }
  return text;
}

int Findings::present(const std::string& subject, const KeyMaker& more_keys) {
  std::optional<Report> report;
  {
    const sharing::Snapshot snapshot = collector_.snapshot();
    const double accesses =
        snapshot.totals.counters.sum({sharing::Trait::load, sharing::Trait::store});
    if (snapshot.source == Source::hardware && accesses == 0 && !options_.fail_above) {
      refuse_for_lack_of_samples(subject);
    }
    if (options_.output == Output::browser) return browse(subject, more_keys);
    const session::Progress progress("naming the data");
    report = analyse(snapshot);
  }
  print(text_of(*report));
  if (options_.output != Output::json) tell(*notices_, options_.verbose);
  return enforce_limit(*report);
}

int Findings::enforce_limit(const Report& report) const {
  if (!options_.fail_above) return 0;
  if (report.false_percent() > *options_.fail_above) {
    throw Error(
        fmt::format("false sharing takes {:.1f}% of {}, more than the {}% that --fail-above allows",
                    report.false_percent(), text::c2c::scale_of(report), *options_.fail_above));
  }
  const std::optional<analysis::c2c::Doubt> doubt = doubt_about(report, *options_.fail_above);
  if (!doubt) return 0;
  tell(fmt::format("cannot judge --fail-above {}, because {}; {}", *options_.fail_above,
                   doubt->cause, doubt->remedy));
  return undecided_status;
}

}  // namespace hotline::commands::c2c
