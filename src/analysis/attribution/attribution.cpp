#include "analysis/attribution/attribution.h"

#include <algorithm>

namespace hotline::analysis {
namespace {

using profile::StackId;

// A stack with nothing of the user's on it keeps its innermost frame, so that every sample counts.
profile::Snapshot with_own_frames_only(const profile::Snapshot& snapshot, FrameNames& names) {
  names.prepare(snapshot);
  profile::StackTree tree;
  std::vector<StackId> kept(snapshot.stacks.size(), profile::empty_stack);
  std::vector<bool> has_own_code(snapshot.stacks.size());
  for (StackId id = profile::empty_stack + 1; id < kept.size(); ++id) {
    const auto& [frame, caller] = snapshot.stacks[id];
    const bool is_own =
        std::ranges::any_of(names.numbered(names.number_at(id)), &NamedFrame::is_own);
    const bool is_marker = snapshot.module_of(frame).kind() == binary::ModuleKind::marker;
    kept[id] = is_own || is_marker ? tree.intern({frame, kept[caller]}) : kept[caller];
    has_own_code[id] = is_own || has_own_code[caller];
  }
  const auto recount = [&](profile::Count count) {
    count.stack = has_own_code[count.stack]
                      ? kept[count.stack]
                      : tree.intern({snapshot.leaf_of(count), kept[count.stack]});
    return count;
  };
  profile::Snapshot own = snapshot;
  own.recount(recount);
  own.stacks = tree.nodes();
  return own;
}

}  // namespace

profile::SharedSnapshot Attributor::attribute(const profile::SharedSnapshot& sampled,
                                              bool as_sampled, Naming naming, Reach reach,
                                              WaitPlacement waits) {
  const binary::ModuleTable& modules = *sampled->modules;
  const Question question{sampled, modules.names_version(), as_sampled, naming, reach, waits};
  if (question == last_question_) return last_answer_;
  last_question_ = {};
  last_answer_ = sampled;
  if (!as_sampled && naming.reads_any_lines()) {
    const auto choice = [&](const binary::Module& module) {
      const bool has_lines = naming.reads_lines_of(module) && module.may_have_lines();
      return has_lines ? Charger::Extent::on_lines : Charger::Extent::none;
    };
    last_answer_ = charger_.charge(sampled, choice, reach);
  }
  if (!own_names_) own_names_.emplace(modules, Naming{.inlined = false, .as_written = true});
  if (!sampled->run->wall_clock()) waits = WaitPlacement::as_sampled;
  if (waits == WaitPlacement::at_callers && !as_sampled) {
    own_names_->prepare(*last_answer_);
    last_answer_ =
        std::make_shared<profile::Snapshot>(with_waits_at_callers(*last_answer_, *own_names_));
  }
  if (naming.own_code) {
    last_answer_ =
        std::make_shared<profile::Snapshot>(with_own_frames_only(*last_answer_, *own_names_));
  }
  if (waits >= WaitPlacement::on_top) {
    last_answer_ = std::make_shared<profile::Snapshot>(
        with_waits_on_top(*last_answer_, waits == WaitPlacement::on_top_redacted));
  }
  last_question_ = question;
  return last_answer_;
}

}  // namespace hotline::analysis
