#include "export/folded.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include <fmt/format.h>

#include "export/named_stacks.h"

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

bool has_equal_periods(const NamedStacks& named) {
  const auto mean_period = [](const NamedStacks::Stack& stack) {
    return stack.weight.period / stack.weight.samples;
  };
  return std::ranges::adjacent_find(named.stacks, std::not_equal_to(), mean_period) ==
         named.stacks.end();
}

// A sample that stands in for others, as of a deep stack, counts as so many. One otherwise.
double common_period(const NamedStacks& named, const records::Event* event) {
  if (event == nullptr || !event->is_clock() || event->attr.freq == 0 ||
      event->attr.sample_freq == 0)
    return 1;
  const double period = std::floor(1e9 / static_cast<double>(event->attr.sample_freq));
  const auto is_multiple = [&](const NamedStacks::Stack& stack) {
    return stack.weight.period >= period * stack.weight.samples &&
           std::fmod(stack.weight.period, period) == 0;
  };
  return std::ranges::all_of(named.stacks, is_multiple) ? period : 1;
}

}  // namespace

std::string folded_stacks(const Subject& subject) {
  const NamedStacks named = name_stacks(subject, without_folded_syntax);
  const bool counts_samples = has_equal_periods(named);
  const double unit = common_period(named, subject.metric(subject.metrics.front()).event);
  std::string text;
  for (const auto& [names, weight] : named.stacks) {
    for (const u32 name : names) text.append(named.names[name]).push_back(';');
    text.pop_back();
    fmt::format_to(std::back_inserter(text), " {:.0f}\n",
                   counts_samples ? weight.samples : weight.period / unit);
  }
  return text;
}

}  // namespace hotline::exports
