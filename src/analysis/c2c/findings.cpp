#include "analysis/c2c/findings.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/disjoint_sets.h"

namespace hotline::analysis::c2c {
namespace {

constexpr double least_share_of_main_code = 0.1;

// A source line, or where there is none, an instruction.
using CodeMark = std::tuple<std::string, u32, u64>;

CodeMark mark_of(const Site& site) {
  if (site.file.empty()) return {site.object, 0, site.code.offset.value};
  return {site.file, site.line, 0};
}

Verdict verdict_of_all(const Finding& finding, const std::vector<Line>& lines) {
  std::map<Verdict, double> costs;
  for (const size_t index : finding.lines) costs[lines[index].verdict] += lines[index].percent;
  costs.erase(Verdict::unknown);
  if (costs.size() < 2) return costs.empty() ? Verdict::unknown : costs.begin()->first;
  double judged = 0;
  for (const auto& [verdict, percent] : costs) judged += percent;
  if (finding.false_percent >= (1 - least_share_of_a_cause) * judged) return Verdict::false_sharing;
  return finding.false_percent <= least_share_of_a_cause * judged ? Verdict::true_sharing
                                                                  : Verdict::mixed;
}

}  // namespace

std::vector<Finding> group_by_cause(const std::vector<Line>& lines) {
  DisjointSets causes(lines.size());
  std::map<std::pair<std::string, CodeMark>, size_t> first_lines;
  for (size_t index = 0; index < lines.size(); ++index) {
    const Line& line = lines[index];
    for (const Access& access : line.accesses) {
      if (access.percent < least_share_of_main_code * line.percent) continue;
      causes.join(
          index, first_lines.try_emplace({line.object, mark_of(access.site)}, index).first->second);
    }
  }
  std::map<size_t, Finding> by_leader;
  for (size_t index = 0; index < lines.size(); ++index) {
    Finding& finding = by_leader[causes.leader_of(index)];
    finding.lines.push_back(index);
    finding.percent += lines[index].percent;
    finding.false_percent += lines[index].false_percent;
    finding.line_count += lines[index].spread_over.value_or(1);
    finding.is_spread = finding.is_spread || lines[index].spread_over;
  }
  std::vector<Finding> findings;
  for (auto& [leader, finding] : by_leader) {
    finding.verdict = verdict_of_all(finding, lines);
    // A line that was sampled often makes a fuller picture than the one that stands for a spread.
    finding.shown = std::ranges::max(finding.lines, {}, [&](size_t index) {
      const Line& line = lines[index];
      return std::tuple(line.verdict == finding.verdict, !line.spread_over, line.percent);
    });
    findings.push_back(std::move(finding));
  }
  std::ranges::stable_sort(findings, std::greater{}, &Finding::percent);
  return findings;
}

}  // namespace hotline::analysis::c2c
