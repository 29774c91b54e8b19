#include "sharing/suspects.h"

#include <algorithm>
#include <map>

#include "sharing/line_identity.h"

namespace hotline::sharing {
namespace {

constexpr u64 millisecond = 1'000'000;
constexpr u64 first_look = 15 * millisecond;
constexpr u64 turn_length = 200 * millisecond;
constexpr size_t lines_in_a_turn = 2;
constexpr size_t most_lines_remembered = 4096;
constexpr u32 ticks_of_the_busiest = 20;  // For each one of a thread that is worth watching.

// A thread's own frame is hot in any unoptimised code, and seldom shared.
constexpr double own_frame_heat = 0.1;

void add_suspects(const LineId& line, const std::vector<const Activity::Runner*>& runners,
                  std::vector<Suspect>& suspects) {
  std::map<i32, Suspect> by_process;
  size_t users = 0;
  for (const Activity::Runner* runner : runners) {
    const auto process = runner->process.lock();
    if (const auto address = process ? address_in(*process, line) : std::nullopt) {
      Suspect& suspect = by_process[runner->label.pid];
      suspect.start = *address;
      if (std::ranges::count(suspect.threads, runner->label.tid) == 0) {
        suspect.threads.push_back(runner->label.tid);
      }
      ++users;
    }
  }
  if (users < 2) return;
  for (auto& [pid, suspect] : by_process) suspects.push_back(std::move(suspect));
}

}  // namespace

void SuspectPicker::note(const LineId& line, bool in_own_frame) {
  if (heat_.size() >= most_lines_remembered && !heat_.contains(line)) return;
  heat_[line] += in_own_frame ? own_frame_heat : 1;
}

std::vector<LineId> SuspectPicker::take_hottest() {
  if (turns_.size() >= most_lines_remembered) turns_.clear();
  std::vector<std::pair<double, LineId>> claims;
  for (const auto& [line, heat] : heat_) {
    const auto turns = turns_.find(line);
    claims.emplace_back(heat / (turns == turns_.end() ? 1 : 1 + turns->second), line);
  }
  heat_.clear();
  std::ranges::sort(claims, std::greater{});
  std::vector<LineId> lines;
  for (const auto& [claim, line] : claims) {
    // Another line halves the bursts that the first one gets, so it must be a real rival.
    if (lines.size() == lines_in_a_turn || claim < claims.front().first / 4) break;
    lines.push_back(line);
    ++turns_[line];
  }
  return lines;
}

std::optional<std::vector<Suspect>> SuspectPicker::pick(u64 now, const Activity& activity) {
  if (now - last_pick_ < (watching_ ? turn_length : first_look)) return std::nullopt;
  auto runners = activity.sampled_since(std::exchange(last_pick_, now));
  const auto ticks_of = [&](const Activity::Runner* runner) {
    return ticks_[runner->label.serial];
  };
  std::ranges::stable_sort(runners, std::greater{}, ticks_of);
  // A thread that hardly runs cannot write often enough to matter, and would only delay the sweep.
  const u32 least_ticks = runners.empty() ? 0 : ticks_of(runners.front()) / ticks_of_the_busiest;
  std::erase_if(runners, [&](const auto* runner) { return ticks_of(runner) < least_ticks; });
  ticks_.clear();
  std::vector<Suspect> suspects;
  for (const LineId& line : take_hottest()) add_suspects(line, runners, suspects);
  watching_ = !suspects.empty();
  return suspects;
}

}  // namespace hotline::sharing
