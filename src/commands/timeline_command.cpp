#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/hot_spots.h"
#include "base/error.h"
#include "base/printable.h"
#include "commands/command.h"
#include "commands/console.h"
#include "commands/list_options.h"
#include "commands/session_options.h"
#include "commands/symbol_options.h"
#include "session/merge/merged_input.h"
#include "text/durations.h"
#include "text/timeline/episode_text.h"
#include "text/timeline/picture_text.h"

namespace hotline::commands {
namespace {

class TimelineCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {
        "timeline",
        "Show when a recording was busy, and name its bursts, stalls and serial phases",
        "",
        {{"hotline timeline", "The picture and the findings of perf.data"},
         {"hotline timeline -S compact --time 50%-60%", "When one function ran, in a tenth of it"},
         {"hotline timeline --format json", "The findings and the processes, for a script"}}};
  }

  void declare(Options& options) override {
    const auto set_format = [this](std::string_view format) {
      if (format != "text" && format != "json") throw Error("expected text or json");
      is_json_ = format == "json";
    };
    const auto set_lanes = [this](std::string_view kind) {
      if (kind != "thread" && kind != "process") throw Error("expected thread or process");
      lanes_ = kind == "thread" ? analysis::LaneKind::thread : analysis::LaneKind::process;
    };
    declare_input_options(options, input_);
    options.value("--format", "FORMAT", set_format, "text or json");
    options.action("--stdio", [] {}, "");
    options.value("--lanes", "KIND", set_lanes,
                  "thread or process (default: process, if there are many)");
    options.number("-E,--entries", "COUNT", most_lanes_, "Show so many lanes (default 20)");
    options.value("-S,--symbols", "NAMES", name_collector(lit_.values[analysis::Field::function]),
                  "Show when these functions ran (default: that of the first burst)");
    options.flag("-q,--quiet", quiet_, "Print no notices");
    options.flag("-v,--verbose", verbose_, "Explain the fallbacks that were taken");
    declare_filter_options(options, samples_);
    declare_symbol_options(options, symbols_);
    declare_runtime_option(options, symbols_);
  }

  int run(const std::vector<std::string>& operands) override {
    if (!operands.empty()) {
      throw UsageError("unexpected argument '" + operands.front() + "'",
                       "name a recording with -i; `hotline record -g` makes one");
    }
    const analysis::SharedActivity activity = read();
    const std::vector<analysis::Episodes> episodes = analysis::find_episodes(*activity);
    if (is_json_) {
      print(text::timeline_json(*activity, episodes, notices_->list(verbose_)));
      return 0;
    }
    if (!activity->moments.empty() || !activity->waits.empty()) print_text(activity, episodes);
    if (!quiet_) tell(*notices_, verbose_);
    return 0;
  }

 private:
  analysis::SharedActivity read() {
    symbols_.force = input_.force;
    session::MergedInput input({{input_.path}, input_.force}, symbols_, notices_);
    const records::EventIndex metric =
        analysis::event_sets(*input.description(), false).front().front();
    input.parts().front()->require_times();
    profile::Detail detail;
    detail.keep_times(false);
    const auto [snapshot, skipped] = input.count(detail, {samples_});
    if (snapshot->counts.empty() && samples_.times.empty()) {
      notices_->add(Severity::warning, skipped > 0 ? "no sample passes the filters"
                                                   : input.name() + " has no samples");
    }
    const session::Progress progress("naming addresses");
    return analysis::ActivityFinder().find(
        std::make_shared<profile::TimedRun>(std::move(*snapshot)), metric, {});
  }

  analysis::PictureQuery picture_query(const analysis::Activity& activity,
                                       std::span<const analysis::Episodes> episodes,
                                       size_t columns) const {
    constexpr size_t heat_rows = 10;
    analysis::PictureQuery query{{activity.span, columns}, lanes_, most_lanes_, columns, heat_rows};
    const std::vector<std::string>& names = lit_.values_of(analysis::Field::function);
    if (!names.empty()) {
      query.lit_label = fmt::to_string(fmt::join(names, ","));
      query.lit = std::make_shared<std::vector<bool>>(activity.calls_within(
          [&](const analysis::NamedFrame& code) { return lit_.admits(code); }));
      if (std::ranges::count(*query.lit, true) == 0) {
        throw Error(fmt::format("no sample is in {}", query.lit_label),
                    "take a name from `hotline report`");
      }
    } else if (!episodes.empty() && episodes.front().kind == analysis::Episodes::Kind::burst) {
      const analysis::NamedFrame* first = &activity.functions[episodes.front().function];
      query.lit_label = activity.name_of(episodes.front().function);
      query.lit = std::make_shared<std::vector<bool>>(
          activity.calls_within([&](const analysis::NamedFrame& code) { return &code == first; }));
    }
    return query;
  }

  void print_text(const analysis::SharedActivity& activity,
                  std::span<const analysis::Episodes> episodes) const {
    constexpr size_t most_processes = 40;
    constexpr size_t most_ranges = 3;
    const size_t width = std::clamp<size_t>(output_width().value_or(100), 40, 400);
    const size_t label_width = std::min<size_t>(width / 3, 30);
    const analysis::Picture picture = analysis::draw_picture(
        activity, picture_query(*activity, episodes, width - label_width - 1));

    std::vector<text::StyledLine> lines{{{text::run_times_text(*activity->run->snapshot)}}, {}};
    for (const analysis::Episodes& one : episodes) {
      lines.push_back({{printable(text::episodes_text(*activity, one)), text::style::strong}});
      std::vector<std::string> ranges;
      for (const profile::TimeRange& range :
           std::span(one.ranges).first(std::min(one.ranges.size(), most_ranges))) {
        ranges.push_back(profile::time_option_text(range));
      }
      lines.push_back({{fmt::format("  hotline report --time '{}'{}", fmt::join(ranges, " "),
                                    one.ranges.size() > most_ranges ? "  # the first three" : ""),
                        text::style::faint}});
    }
    if (episodes.empty()) lines.push_back({{"No bursts, stalls or serial phases."}});
    lines.emplace_back();
    std::ranges::move(text::lay_out_picture(picture, label_width), std::back_inserter(lines));
    if (const auto tree = text::lay_out_process_tree(*activity, most_processes); tree.size() > 2) {
      lines.emplace_back();
      for (const text::ProcessLine& line : tree) lines.push_back(line.text);
    }
    for (const text::StyledLine& line : lines) print(text::terminal_text(line, wants_colour()));
  }

  session::InputOptions input_;
  session::SampleFilter samples_;
  binary::SymbolOptions symbols_;
  analysis::Filter lit_;
  analysis::LaneKind lanes_ = analysis::LaneKind::automatic;
  size_t most_lanes_ = 20;
  bool is_json_ = false;
  bool quiet_ = false;
  bool verbose_ = false;
  std::shared_ptr<Notices> notices_ = std::make_shared<Notices>();
};

}  // namespace

std::unique_ptr<Command> make_timeline_command() { return std::make_unique<TimelineCommand>(); }

}  // namespace hotline::commands
