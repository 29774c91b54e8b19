#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "analysis/annotation/source_file.h"
#include "analysis/attribution/attribution.h"
#include "analysis/diff/moved_lines.h"
#include "analysis/diff/noise.h"
#include "analysis/filter.h"

namespace hotline::analysis {

struct ComparedRun {
  std::string name;
  profile::SharedSnapshot snapshot;
  PeriodSpread spread;
};

struct DiffQuery {
  Grain grain = Grain::function;
  bool children = false;
  bool by_share = false;
  bool flame = false;
  bool as_sampled = false;
  Filter filter;  // As in a report, it leaves the totals alone.
  // Leave out rows under this share in both recordings.
  double least_percent = 0;
  double least_noise_percent = 0;  // The same, for those whose change is within noise.
  WaitPlacement waits = WaitPlacement::at_callers;
  bool source = true;  // Rows of lines have their text.
};

// Two recordings, to be asked about. Any thread may call, but not the screen's.
class Comparison {
 public:
  // `events` has the numbers of each event that they have in common.
  Comparison(BySide<ComparedRun> runs, std::vector<BySide<records::EventIndex>> events,
             SourcePaths sources);

  ProfileDiff compare(const DiffQuery& query);

  const BySide<ComparedRun>& runs() const { return runs_; }
  const std::vector<BySide<records::EventIndex>>& events() const { return events_; }
  const StableNames& names() const { return names_; }

 private:
  BySide<profile::SharedSnapshot> snapshots() const;
  EventDiff compare_event(BySide<records::EventIndex> event, const DiffQuery& query,
                          const BySide<profile::SharedSnapshot>& counted,
                          BySide<FrameNames>& frames);
  std::string source_of(const NamedFrame& code);

  BySide<ComparedRun> runs_;
  std::vector<BySide<records::EventIndex>> events_;
  SourcePaths sources_;
  StableNames names_;
  std::mutex mutex_;
  BySide<Attributor> attributors_;
  std::optional<MovedLines> moved_lines_;
  std::map<std::pair<const binary::Module*, std::string_view>, SourceFile> files_;
};

}  // namespace hotline::analysis
