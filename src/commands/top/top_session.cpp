#include "commands/top/top_session.h"

#include <utility>

#include <unistd.h>

#include "base/heap.h"
#include "commands/console.h"
#include "commands/top/browser_top.h"
#include "commands/top/plain_top.h"

namespace hotline::commands {
namespace {

TopSetup setup_of_top(const TopOptions& options, const session::Pipeline& pipeline,
                      text::LiveTarget target, std::shared_ptr<Notices> notices) {
  const CallGraphViewing* calls =
      options.calls.recording.enabled() ? &options.calls.viewing : nullptr;
  analysis::HotSpotQuery query = options.list.query(calls);
  query.metrics = analysis::event_sets(*pipeline.description(), true).front();
  query.attribution.as_sampled = options.annotation.as_sampled;
  query.filter.narrow_to(options.states);
  query.filter.hide_idle = true;
  query.filter.hide_kernel = options.hide_kernel;
  query.filter.hide_user = options.hide_user;
  query.least_samples = options.least_samples.value_or(0);
  query.most_rows = options.rows;
  return {.query = std::move(query),
          .columns = options.list.columns(calls),
          .target = std::move(target),
          .run = pipeline.description(),
          .modules = pipeline.modules(),
          .notices = std::move(notices),
          .verbose = options.verbose,
          .delay = options.delay,
          .zeroing = options.zeroing};
}

// The browser's list may be regrouped by any key.
profile::Detail detail_for_top(const TopOptions& options, const TopSetup& setup) {
  const analysis::Fields& keys = setup.query.keys;
  profile::Detail detail{
      .labels = labels_needed(*options.plain ? keys : analysis::keys_to_regroup_by(keys)) |
                labels_needed(options.states.keys()),
      .most_counts = profile::Detail::most_live_counts};
  if (!*options.plain) detail.keep_times(true);
  return detail;
}

}  // namespace

TopSession::TopSession(const TopOptions& options, const session::Pipeline& pipeline,
                       text::LiveTarget target, std::shared_ptr<Notices> notices)
    : options_(options),
      setup_(setup_of_top(options, pipeline, std::move(target), std::move(notices))),
      waits_(*setup_.run, setup_.modules),
      profile_(setup_.run, setup_.modules, waits_.widened(detail_for_top(options, setup_))),
      loop_(options.delay, options.zeroing,
            {.show = std::bind_front(&TopSession::refresh, this),
             .decay =
                 [this](double factor) {
                   profile_.decay(factor);
                   waits_.decay(factor);
                 }}),
      history_(std::make_shared<session::SampleHistory>(setup_.run, setup_.modules)),
      annotation_(options.annotation.session(history_)) {
  return_large_blocks_when_freed();
  setup_.set_refresh = [this](double delay, bool zeroing) {
    loop_.set_delay(delay);
    loop_.set_zeroing(zeroing);
  };
  if (!options.recording.path.empty()) saved_.emplace(options, pipeline, setup_);
  front_end_ =
      *options.plain ? make_plain_front_end() : std::make_unique<BrowserTop>(setup_, annotation_);
}

std::unique_ptr<TopFrontEnd> TopSession::make_plain_front_end() const {
  PlainSettings settings{.delay = options_.delay,
                         .zeroing = options_.zeroing,
                         .rows = options_.rows,
                         .annotated_symbol = options_.annotated_symbol,
                         .hide_kernel = options_.hide_kernel,
                         .hide_user = options_.hide_user};
  // One sample may be a long wait.
  if (options_.request.wall) settings.least_samples = 0;
  settings.least_samples = options_.least_samples.value_or(settings.least_samples);
  for (const auto& alone : analysis::event_sets(*setup_.run, false)) {
    settings.events.push_back(alone.front());
  }
  // With --no-hybrid-merge the default may be two events, and their ratio means nothing.
  settings.weighted =
      settings.events.size() > 1 && !options_.request.events.empty() && !options_.request.wall;

  text::ListingStyle style = annotation_->style;
  style.colour = wants_colour();
  // Input that is no terminal belongs to the command.
  const bool read_keys = options_.request.target.command.empty() || isatty(STDIN_FILENO) != 0;
  return std::make_unique<PlainTop>(
      setup_, settings, std::shared_ptr<analysis::Annotator>(annotation_, &annotation_->annotator),
      style, read_keys);
}

void TopSession::refresh(const session::Refresh& refresh) {
  constexpr std::string_view topic = "pooled counts";
  if (profile_.is_pooling()) {
    setup_.notices->set(topic, Severity::note,
                        "with so many samples, the shares of threads and CPUs are estimates");
  } else {
    setup_.notices->withdraw(topic);
  }

  using Naming = analysis::WaitExplainer::Naming;
  const bool stays_on_screen = refresh.ending && !refresh.ending->empty();
  profile::Snapshot snapshot = waits_.explain(
      profile_.snapshot(), stays_on_screen ? Naming::at_once : Naming::in_background);
  const profile::Tally total = snapshot.total;
  if (refresh.keeps_shown_counts) {
    snapshot = *last_cleared_->snapshot;
    snapshot.timeline = last_cleared_->timeline;
  }
  // The last screen gives the rates of the whole run.
  if (refresh.ending) snapshot.total = snapshot.recent = total;
  snapshot.recent_seconds = refresh.seconds;
  const auto run = std::make_shared<const profile::TimedRun>(std::move(snapshot));
  last_cleared_ = refresh.clears ? run : nullptr;
  if (refresh.ending) {
    front_end_->show_last(run, *refresh.ending);
  } else {
    front_end_->show(run);
  }
}

session::LiveRun::Work TopSession::work() {
  std::vector<profile::SampleSink*> sinks{&profile_, &waits_, &loop_};
  if (saved_) std::ranges::copy(saved_->sinks(), std::back_inserter(sinks));
  if (options_.dump_symbols) sinks.push_back(&symbol_dump_);
  ingest::IngestOptions ingest = options_.calls.viewing.ingest_options();
  ingest.pass_switches = false;
  return {*options_.plain ? sinks : history_->added_to(sinks), ingest,
          std::bind_front(&session::LiveLoop::end, &loop_),
          saved_ ? &saved_->file().output() : nullptr};
}

void TopSession::finish(const std::function<void()>& end_command) {
  front_end_.reset();
  const std::string summary = saved_ ? saved_->file().finish() : "";
  end_command();
  if (options_.dump_symbols) symbol_dump_.print_tables(*setup_.modules);
  if (!saved_) return;
  saved_->print_totals();
  tell(summary);
}

}  // namespace hotline::commands
