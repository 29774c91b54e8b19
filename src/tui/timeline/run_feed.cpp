#include "tui/timeline/run_feed.h"

#include <fmt/format.h>

#include "base/error.h"
#include "text/timeline/episode_text.h"
#include "text/timeline/picture_text.h"
#include "tui/application.h"
#include "tui/attribution_keys.h"

namespace hotline::tui {
namespace {

profile::SharedSnapshot in_view(const profile::SharedSnapshot& snapshot, profile::StackView view) {
  if (snapshot->view == view) return snapshot;
  const auto changed = std::make_shared<profile::Snapshot>(*snapshot);
  changed->set_view(view);
  return changed;
}

}  // namespace

RunFeed::RunFeed(Application& application, Recount recount)
    : application_(application),
      recount_(std::move(recount)),
      slicing_(application),
      searching_(application) {
  application.publish(
      std::make_shared<const RuntimeSwitch>(RuntimeSwitch{[this] { toggle_view(); }}));
}

void RunFeed::take(profile::SharedTimedRun run) {
  newest_ = std::move(run);
  if (!is_paused_) show(newest_);
}

void RunFeed::show(const profile::SharedTimedRun& run) {
  shown_ = run;
  if (run->snapshot->view != view_) {
    auto changed = std::make_shared<profile::TimedRun>(*run);
    changed->snapshot = in_view(run->snapshot, view_);
    shown_ = changed;
  }
  application_.publish(shown_);
  if (!part_ && !lent_) publish_again();
}

// Sampling goes on meanwhile, so that the views are current again at once.
void RunFeed::toggle_pause() {
  is_paused_ = !is_paused_;
  take(newest_);
}

void RunFeed::toggle_view() {
  using enum profile::StackView;
  if (!shown_->snapshot->woven_stacks && view_ == runtime) {
    throw Error("these samples have no Python, Java or JavaScript functions");
  }
  view_ = view_ == runtime ? native : runtime;
  show(profile::SharedTimedRun(shown_));
  if (part_) show_part(part_, is_estimate_);
}

void RunFeed::choose(Ranges ranges) {
  chosen_ = std::move(ranges);
  slicing_.cancel();
  if (chosen_.empty()) return show_part(nullptr, false);
  const auto slice = [run = shown_, ranges = chosen_] {
    auto part = std::make_shared<profile::Snapshot>(run->slice(ranges));
    if (part->run->live) {
      part->recent = part->total;
      part->recent_seconds = part->elapsed_seconds();
    }
    return profile::SharedSnapshot(part);
  };
  slicing_.run(slice, [this, is_thinned = shown_->timeline.is_thinned()](
                          const profile::SharedSnapshot& part) {
    show_part(part, is_thinned);
    if (!is_thinned || !recount_) return;
    slicing_.run([recount = recount_, ranges = chosen_] { return recount(ranges); },
                 [this](const profile::SharedSnapshot& exact) {
                   if (exact) show_part(exact, false);
                 });
  });
}

void RunFeed::show_part(const profile::SharedSnapshot& part, bool is_estimate) {
  part_ = part ? in_view(part, view_) : nullptr;
  is_estimate_ = is_estimate;
  publish_again();
}

void RunFeed::lend(profile::SharedSnapshot snapshot) {
  lent_ = std::move(snapshot);
  publish_again();
}

void RunFeed::take_back() {
  if (lent_) lend(nullptr);
}

void RunFeed::publish_again() {
  application_.publish(lent_ ? lent_ : part_ ? part_ : shown_->snapshot);
  show_banner();
}

void RunFeed::show_banner() {
  Line banner;
  if (part_ && !lent_ && !chosen_.empty()) {
    const std::string when = chosen_.size() > 1
                                 ? fmt::format("{} ranges of time", chosen_.size())
                                 : text::range_text(chosen_.front(), shown_->snapshot->start);
    banner = {{"Only " + when + (is_estimate_ ? ", estimated" : ""), style::key}};
    if (chosen_.size() == 1 && !shown_->snapshot->run->live) {
      banner.push_back({"  --time " + profile::time_option_text(chosen_.front()), style::faint});
    }
  } else if (!lent_ && !announcement_.empty()) {
    banner = {{"T", style::key}, {" shows when: ", style::faint}, {announcement_, style::strong}};
  }
  if (view_ == profile::StackView::native) {
    banner.insert(banner.begin(),
                  {{"The runtime's own code", style::key}, {"; R goes back  ", style::faint}});
  }
  application_.set_banner(std::move(banner));
}

// What happens once, such as a start-up, is nothing to be told of unasked.
void RunFeed::announce_episodes(profile::MetricIndex metric) {
  const auto search = [run = shown_, metric] {
    constexpr size_t least_repeats = 3;
    const analysis::SharedActivity activity = analysis::ActivityFinder().find(run, metric, {});
    for (const analysis::Episodes& episodes : analysis::find_episodes(*activity)) {
      if (episodes.ranges.size() >= least_repeats ||
          episodes.kind == analysis::Episodes::Kind::serial) {
        return text::episodes_text(*activity, episodes);
      }
    }
    return std::string();
  };
  searching_.run(search, [this](std::string text) {
    announcement_ = std::move(text);
    show_banner();
  });
}

}  // namespace hotline::tui
