#include "export/folded.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include <fmt/format.h>

#include "base/printable.h"
#include "export/code_names.h"
#include "export/numbering.h"
#include "export/stack_translator.h"

namespace hotline::exports {
namespace {

// The format has no quoting, so what would be read as its syntax is written as printable() writes
// control characters. That is a semicolon, and a space before a closing number: flamegraph.pl takes
// "worker 7 120" for the two counts of a differential graph.
std::string without_folded_syntax(std::string name) {
  if (name.empty()) return "[unnamed]";
  for (size_t at = 0; (at = name.find(';', at)) != name.npos;) name.replace(at, 1, "\\x3b");
  const size_t space = name.find_last_not_of("0123456789.");
  if (space != name.npos && name[space] == ' ') name.replace(space, 1, "\\x20");
  return name;
}

// Stacks that differ only in their addresses are one line.
class StackFolder {
 public:
  explicit StackFolder(const Subject& subject)
      : snapshot_(*subject.snapshot),
        event_(subject.metric(subject.metrics.front()).event),
        frames_(*snapshot_.modules, subject.naming(false)),
        translator_(snapshot_.stacks, no_caller) {
    frames_.prepare(snapshot_);
    for (const process::ThreadLabel& thread : snapshot_.threads) {
      thread_names_.push_back(names_(without_folded_syntax(printable(thread.comm))));
    }
  }

  void add(const profile::Count& count) {
    const u32 stack = translator_.translate(count.stack, [this](u32 node, const auto& frame) {
      for (const u32 name : names_at(frame)) node = nodes_({node, name});
      return node;
    });
    weights_[{thread_names_[count.thread], stack}] += count.weight;
  }

  std::string text() const {
    std::vector<Line> lines;
    lines.reserve(weights_.size());
    const std::vector<u32> ranks = ranks_of_names();
    const bool counts_samples = has_equal_periods();
    const double unit = common_period();
    for (const auto& [key, weight] : weights_) {
      Line& line = lines.emplace_back(
          Line{.weight = counts_samples ? weight.samples : weight.period / unit});
      for (u32 node = key.second; node != no_caller; node = nodes_.keys()[node].first) {
        line.names.push_back(nodes_.keys()[node].second);
      }
      line.names.push_back(key.first);
      std::ranges::reverse(line.names);
    }
    const auto rank = [&](u32 name) { return ranks[name]; };
    std::ranges::sort(lines, [&](const Line& left, const Line& right) {
      return std::ranges::lexicographical_compare(left.names, right.names, {}, rank, rank);
    });

    std::string text;
    for (const Line& line : lines) {
      for (const u32 name : line.names) text.append(names_.keys()[name]).push_back(';');
      text.pop_back();
      fmt::format_to(std::back_inserter(text), " {:.0f}\n", line.weight);
    }
    return text;
  }

 private:
  static constexpr u32 no_caller = UINT32_MAX;

  struct Line {
    std::vector<u32> names;
    double weight = 0;
  };

  bool has_equal_periods() const {
    const auto mean_period = [](const auto& line) {
      return line.second.period / line.second.samples;
    };
    return std::ranges::adjacent_find(weights_, std::not_equal_to(), mean_period) == weights_.end();
  }

  // A sample that stands in for others, as of a deep stack, counts as so many. One otherwise.
  double common_period() const {
    if (event_ == nullptr || !event_->is_clock() || event_->attr.freq == 0 ||
        event_->attr.sample_freq == 0)
      return 1;
    const double period = std::floor(1e9 / static_cast<double>(event_->attr.sample_freq));
    const auto is_multiple = [&](const auto& line) {
      return line.second.period >= period * line.second.samples &&
             std::fmod(line.second.period, period) == 0;
    };
    return std::ranges::all_of(weights_, is_multiple) ? period : 1;
  }

  // Outermost first.
  const std::vector<u32>& names_at(const profile::Frame& frame) {
    std::vector<u32>& names = frame_names_[frame];
    if (!names.empty()) return names;
    for (const analysis::NamedFrame& code : std::views::reverse(frames_[frame])) {
      names.push_back(names_(without_folded_syntax(function_or_object(code))));
    }
    return names;
  }

  std::vector<u32> ranks_of_names() const {
    std::vector<std::string_view> sorted(names_.keys().begin(), names_.keys().end());
    std::ranges::sort(sorted);
    std::vector<u32> ranks;
    for (const std::string_view name : names_.keys()) {
      ranks.push_back(std::ranges::lower_bound(sorted, name) - sorted.begin());
    }
    return ranks;
  }

  const profile::Snapshot& snapshot_;
  const records::Event* event_;
  analysis::FrameNames frames_;
  StackTranslator translator_;
  Numbering<std::string> names_;
  std::vector<u32> thread_names_;
  FlatMap<profile::Frame, std::vector<u32>> frame_names_;
  Numbering<std::pair<u32, u32>> nodes_;                   // A caller and a name.
  FlatMap<std::pair<u32, u32>, profile::Weight> weights_;  // By the thread's name and the node.
};

}  // namespace

std::string folded_stacks(const Subject& subject) {
  StackFolder folder(subject);
  for (const profile::Count& count : subject.snapshot->counts) {
    if (std::ranges::count(subject.metrics, count.metric) > 0) folder.add(count);
  }
  return folder.text();
}

}  // namespace hotline::exports
