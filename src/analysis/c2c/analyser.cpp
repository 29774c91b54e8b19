#include "analysis/c2c/analyser.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include <fmt/format.h>

#include "analysis/c2c/advice.h"
#include "analysis/c2c/doubt.h"
#include "analysis/c2c/fields.h"
#include "analysis/c2c/findings.h"
#include "analysis/c2c/offsets.h"
#include "analysis/c2c/verdict.h"

namespace hotline::analysis::c2c {
namespace {

using sharing::Row;
using sharing::Snapshot;
using sharing::Source;

constexpr double least_hardware_percent = 0.1;  // perf's.
constexpr double least_timer_percent = 0.25;
// Lines that are each below that are listed if their one cause costs this much.
constexpr double least_percent_of_slight_lines = 1;

// Blocks must meet somewhere, and dealing out blocks is the cure.
constexpr double least_percent_of_edges = 5;

// Threads can meet by chance, at a hand-over or around a rare write. Contention does so steadily.
constexpr double least_sampled_meetings = 4;
constexpr double least_meetings_per_sample = 0.02;
constexpr double least_watched_meetings = 2;
constexpr double least_meetings_per_burst = 0.15;

struct Candidate {
  const sharing::Line* line = nullptr;
  std::vector<WeighedRow> rows;
  double percent = 0;
  std::optional<size_t> spread_over;
};

Candidate weigh_hardware_line(const sharing::Line& line, const Snapshot& snapshot, Metric metric) {
  const sharing::Traits traits = traits_of(metric);
  const double whole = snapshot.totals.counters.sum(traits);
  Candidate candidate{&line};
  double samples = 0;
  for (const Row& row : line.rows) {
    const bool counts = row.touch.traits.has_any(traits);
    candidate.rows.push_back({&row, counts ? 100 * row.count / whole : 0});
    if (counts) samples += row.count;
  }
  candidate.percent = samples > 0 ? 100 * samples / whole : 0;
  return candidate;
}

// Leaves out what happened to the line at other times: threads that only ever had it to themselves,
// and stray writes that a watchpoint caught, as when the memory is put to another use.
std::vector<const Row*> contending_rows(const sharing::Line& line) {
  constexpr double hits_in_a_burst = 8;
  FlatSet<u32> contenders;
  FlatSet<u32> sampled_threads;
  sharing::ByteMask sampled_bytes = 0;
  for (const Row& row : line.rows) {
    if (row.had_company) contenders.insert(row.touch.thread);
    if (row.touch.watched) continue;
    sampled_threads.insert(row.touch.thread);
    sampled_bytes |= row.touch.bytes.mask();
  }
  std::vector<const Row*> rows;
  for (const Row& row : line.rows) {
    const bool on_sampled_bytes = (row.touch.bytes.mask() & ~sampled_bytes) == 0;
    const bool steady = row.count > hits_in_a_burst || !sampled_threads.contains(row.touch.thread);
    if (contenders.contains(row.touch.thread) &&
        (on_sampled_bytes || (row.had_company && steady))) {
      rows.push_back(&row);
    }
  }
  return rows;
}

std::optional<Candidate> weigh_timer_line(const sharing::Line& line, const Snapshot& snapshot) {
  Candidate candidate{&line};
  double samples = 0;
  for (const Row* row : contending_rows(line)) {
    candidate.rows.push_back({row, 100 * row->weight / snapshot.totals.time});
    candidate.percent += candidate.rows.back().percent;
    if (!row->touch.watched) samples += row->count;
  }
  if (samples == 0) return std::nullopt;
  const bool contended =
      line.watched_meetings >=
          std::max(least_watched_meetings, least_meetings_per_burst * line.bursts) ||
      line.sampled_meetings >=
          std::max(least_sampled_meetings, least_meetings_per_sample * samples);
  return contended ? std::optional(std::move(candidate)) : std::nullopt;
}

// One line stands for all those of a spread that are not among `chosen` by themselves.
void add_spread(std::vector<Candidate>& chosen, const sharing::Spread& spread,
                const Snapshot& snapshot) {
  const double whole = 100 * spread.weight() / snapshot.totals.time;
  Candidate candidate{.line = &spread.example, .percent = whole};
  double lines = spread.lines;
  const auto is_example = [&](const Candidate& other) {
    return other.line->id == spread.example.id;
  };
  for (const Candidate& other : chosen) {
    const double before = candidate.percent;
    for (const auto& [row, percent] : other.rows) {
      if (!is_example(other) && spread.weights.contains(row->touch.code))
        candidate.percent -= percent;
    }
    if (candidate.percent != before) --lines;
  }
  if (lines < 2 || candidate.percent < std::max(least_percent_of_slight_lines, whole / 10)) return;

  double samples = 0;
  for (const Row& row : spread.example.rows) samples += row.count;
  for (const Row& row : spread.example.rows) {
    candidate.rows.push_back({&row, candidate.percent * row.count / samples});
  }
  candidate.spread_over = std::llround(lines);
  std::erase_if(chosen, is_example);
  chosen.push_back(std::move(candidate));
}

// From the timer they are all named, since many slight lines may have one cause.
std::vector<Candidate> choose_lines(const Snapshot& snapshot, Report& report) {
  const bool hardware = snapshot.source == Source::hardware;
  std::vector<Candidate> chosen;
  for (const sharing::Line& line : snapshot.lines) {
    std::optional<Candidate> candidate =
        hardware ? weigh_hardware_line(line, snapshot, *report.query.metric)
                 : weigh_timer_line(line, snapshot);
    if (!candidate) continue;
    if (report.query.show_all || !hardware || candidate->percent >= least_hardware_percent) {
      chosen.push_back(std::move(*candidate));
    } else {
      ++report.slight_lines;
    }
  }
  for (const sharing::Spread& spread : snapshot.spreads) add_spread(chosen, spread, snapshot);
  std::ranges::sort(chosen, {}, [](const Candidate& candidate) {
    return std::tuple(-candidate.percent, candidate.line->address, candidate.line->id);
  });
  return chosen;
}

void drop_slight_causes(Report& report) {
  std::vector<bool> is_kept(report.lines.size());
  for (const Finding& finding : group_by_cause(report.lines)) {
    const auto is_edge = [&](size_t index) { return report.lines[index].is_block_edge; };
    if (std::ranges::all_of(finding.lines, is_edge) && finding.percent < least_percent_of_edges)
      continue;
    const bool matters = finding.percent >= least_percent_of_slight_lines;
    for (const size_t index : finding.lines) {
      is_kept[index] = matters || report.lines[index].percent >= least_timer_percent;
    }
  }
  std::vector<Line> lines = std::exchange(report.lines, {});
  for (size_t index = 0; index < lines.size(); ++index) {
    if (is_kept[index]) report.lines.push_back(std::move(lines[index]));
  }
  report.slight_lines = lines.size() - report.lines.size();
}

void add_verdict(Line& line, const Candidate& candidate, const Snapshot& snapshot) {
  if (candidate.spread_over) {
    line.verdict = Verdict::false_sharing;
    line.false_percent = line.percent;
    return;
  }
  std::vector<Use> uses;
  for (const auto& [row, percent] : candidate.rows) {
    const sharing::Touch& touch = row->touch;
    uses.push_back({.tid = snapshot.thread_of(touch).tid,
                    .bytes = touch.bytes,
                    .writes = touch.writes,
                    .samples = touch.watched ? 0 : row->count,
                    .hits = touch.watched ? row->count : 0,
                    .meetings = row->meetings,
                    .overlaps = row->overlaps});
  }
  const Judgement judgement = judge(uses);
  line.verdict = judgement.verdict;
  line.false_percent = line.percent * judgement.false_share;
  for (Field& field : line.fields) {
    field.truly_shared = (field.bytes.mask() & judgement.truly_shared) != 0;
  }
}

void add_timer_notices(Report& report) {
  if (cannot_contend(report.totals)) {
    report.notices.push_back({Severity::note,
                              "the target ran on one CPU at a time, so it cannot contend; if it is "
                              "confined (taskset, a cpuset), let it use more"});
  }
  // With no finding, the report itself says so.
  if (report.doubt && !report.lines.empty()) {
    report.notices.push_back(
        {Severity::warning, fmt::format("more contention may have been missed, because {}; {}",
                                        report.doubt->cause, report.doubt->remedy)});
  }
}

void add_notices(Report& report) {
  if (report.source == Source::timer) {
    add_timer_notices(report);
  } else if (report.totals.forgotten > 0) {
    report.notices.push_back(
        {Severity::note,
         fmt::format(
             "{} samples of lines that were not contended at the time were dropped to bound "
             "memory, so a line that became contended later may lack some loads and stores",
             report.totals.forgotten)});
  }
  if (report.totals.lost > 0) {
    report.notices.push_back(
        {Severity::warning,
         fmt::format("{} records were lost; try a lower rate (-F) or larger rings (-m)",
                     report.totals.lost)});
  }
}

}  // namespace

struct Analyser::Names {
  explicit Names(const binary::ModuleTable& modules)
      : version(modules.names_version()), sites(modules), data(modules) {}

  u64 version;
  Sites sites;
  DataNamer data;
};

Analyser::Analyser(std::shared_ptr<const binary::ModuleTable> modules)
    : modules_(std::move(modules)) {}

Analyser::~Analyser() = default;

Report Analyser::analyse(const Snapshot& snapshot, Query query) {
  const std::lock_guard lock(mutex_);
  if (!names_ || names_->version != modules_->names_version()) {
    names_ = std::make_unique<Names>(*modules_);
  }
  const bool hardware = snapshot.source == Source::hardware;
  if (!query.metric) {
    query.metric =
        snapshot.run->architecture() == Architecture::arm64 ? Metric::peer : Metric::total_hitm;
  }
  Report report{snapshot.run, snapshot.modules, snapshot.source, snapshot.line_size, query};
  report.totals = snapshot.totals;
  if (hardware) {
    report.shared_lines = snapshot.lines.size();
    for (const sharing::Line& line : snapshot.lines) {
      for (const Row& row : line.rows) report.shared_counters.add(row.touch.traits, row.count);
    }
  }
  for (const Candidate& candidate : choose_lines(snapshot, report)) {
    Line& line = report.lines.emplace_back();
    line.id = candidate.line->id;
    line.address = candidate.line->address;
    line.percent = candidate.percent;
    line.is_block_edge = candidate.line->is_block_edge;
    line.spread_over = candidate.spread_over;
    add_fields(line, *candidate.line, candidate.rows, snapshot, query, names_->sites, names_->data);
    add_verdict(line, candidate, snapshot);
    if (hardware) add_hardware_figures(line, *candidate.line, snapshot, query, names_->sites);
  }
  if (!hardware && !query.show_all) drop_slight_causes(report);
  tell_sites_apart(report.lines);
  report.findings = group_by_cause(report.lines);
  add_advice(report);
  report.doubt = doubt_about(report);
  add_notices(report);
  return report;
}

}  // namespace hotline::analysis::c2c
