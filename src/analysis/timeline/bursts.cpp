// A function is "on" in a bin where it has a good part of a thread's time, with its callees. It has
// bursts if it is on for a while, seldom, and hardly runs between. Its callers and callees often
// have the same bursts, and one of them is chosen to name them.

#include <algorithm>

#include "analysis/timeline/episodes.h"

namespace hotline::analysis {
namespace {

using profile::TimeRange;

constexpr double least_part_when_on = 0.25;
constexpr u64 fewest_bins_of_a_burst = 3;
constexpr double most_duty = 0.4;
constexpr double most_duty_of_one = 0.25;
constexpr double least_duty_when_fed = 0.1;
constexpr double least_contrast = 5;
constexpr double least_part_in_bursts = 0.6;
constexpr size_t most_processes_searched = 8;

// One function in one process.
struct FunctionTrace {
  struct Run {
    u64 first_bin = 0;
    u64 last_bin = 0;
    double time = 0;
  };

  double time = 0;
  u32 depth = Activity::none;  // The fewest callers that it was seen with.
  std::vector<Run> runs;
};

struct BurstCandidate {
  Episodes bursts;
  double inside = 0;
  double outside = 0;
  u32 depth = 0;
};

class BurstFinder {
 public:
  BurstFinder(const Activity& activity, u32 process)
      : activity_(activity),
        process_(process),
        width_(episode_bin_width(activity)),
        traces_(activity.functions.size()),
        in_bin_(activity.functions.size()),
        counted_for_(activity.functions.size()) {
    for (const Activity::Call& call : activity.calls) {
      depths_.push_back(call.caller == Activity::none ? 0 : depths_[call.caller] + 1);
    }
  }

  std::vector<Episodes> find() {
    trace();
    std::vector<BurstCandidate> candidates;
    for (u32 function = 0; function < traces_.size(); ++function) {
      if (auto candidate = judge(function)) candidates.push_back(*std::move(candidate));
    }
    std::ranges::stable_sort(candidates, std::greater(), &BurstCandidate::inside);
    std::vector<Episodes> found;
    while (!candidates.empty()) {
      const Episodes leader = candidates.front().bursts;
      const auto others = std::ranges::stable_partition(candidates, [&](const BurstCandidate& one) {
        return one.bursts.part_within(leader) >= 0.7;
      });
      Episodes chosen = choose({candidates.begin(), others.begin()}).bursts;
      candidates.erase(candidates.begin(), others.begin());
      sharpen(chosen);
      // Ranges that crowd together are one phase, with breaks.
      const TimeRange hull{chosen.ranges.front().first, chosen.ranges.back().last};
      const bool recurs = 5 * chosen.total_length() < 3 * hull.length();
      if (recurs || (chosen.ranges.size() == 1 && interrupts(hull))) found.push_back(chosen);
    }
    return found;
  }

 private:
  void trace() {
    FlatMap<u32, double> by_call;
    u64 bin = 0;
    for (const Activity::Moment& moment : activity_.moments) {
      if (activity_.threads[moment.thread].process != process_) continue;
      if (moment.time / width_ != bin) end_bin(std::exchange(bin, moment.time / width_), by_call);
      by_call[moment.call] += moment.length;
    }
    end_bin(bin, by_call);
  }

  void end_bin(u64 bin, FlatMap<u32, double>& by_call) {
    std::vector<u32> seen;
    double all = 0;
    for (const auto& [innermost, time] : by_call) {
      all += time;
      ++stacks_counted_;
      for (u32 call = innermost; call != Activity::none; call = activity_.calls[call].caller) {
        const u32 function = activity_.calls[call].function;
        traces_[function].depth = std::min(traces_[function].depth, depths_[call]);
        if (std::exchange(counted_for_[function], stacks_counted_) == stacks_counted_) continue;
        if (in_bin_[function] == 0) seen.push_back(function);
        in_bin_[function] += time;
      }
    }
    by_call.clear();
    for (const u32 function : seen) {
      const double time = std::exchange(in_bin_[function], 0);
      FunctionTrace& own = traces_[function];
      own.time += time;
      if (time < least_part_when_on * static_cast<double>(width_)) continue;
      if (own.runs.empty() || !continues(own.runs.back(), bin)) own.runs.push_back({bin});
      own.runs.back().last_bin = bin;
      own.runs.back().time += time;
    }
    if (all >= least_part_when_on * static_cast<double>(width_)) last_busy_bin_ = bin;
  }

  // A thread may lose its CPU for a moment, and a busy one for longer on a crowded machine.
  bool continues(const FunctionTrace::Run& run, u64 bin) const {
    const bool was_kept_waiting = last_busy_bin_ == run.last_bin &&
                                  activity_.processes[process_].cpu_time > most_duty * life();
    const u64 longest_gap = was_kept_waiting ? 10 : 2;
    return bin <= run.last_bin + 1 + longest_gap;
  }

  std::optional<BurstCandidate> judge(u32 function) const {
    const FunctionTrace& own = traces_[function];
    if (activity_.functions[function].module->kind() == binary::ModuleKind::marker) return {};
    BurstCandidate candidate{{.process = process_, .function = function}, 0, own.time, own.depth};
    for (const auto& [first, last, time] : own.runs) {
      // Work that comes evenly, in bits, is on in every other bin or so.
      const auto bins = static_cast<double>(last - first + 1);
      if (time < (fewest_bins_of_a_burst - 0.5) * static_cast<double>(width_) ||
          time < least_part_when_on * bins * static_cast<double>(width_)) {
        continue;
      }
      candidate.bursts.ranges.push_back({first * width_, (last + 1) * width_ - 1});
      candidate.inside += time;
      candidate.outside -= time;
    }
    const auto on = static_cast<double>(candidate.bursts.total_length());
    const double off = life() - on;
    const bool is_bursty =
        on > 0 &&
        on <= life() * (candidate.bursts.ranges.size() > 1 ? most_duty : most_duty_of_one) &&
        candidate.inside >= least_part_in_bursts * own.time &&
        candidate.inside / on >= least_contrast * candidate.outside / off;
    // A stage of a pipeline does its one job whenever it has input.
    const bool is_fed = candidate.bursts.ranges.size() > 1 && !candidate.bursts.is_regular() &&
                        on > least_duty_when_fed * life() &&
                        own.time >= least_part_in_bursts * activity_.processes[process_].cpu_time;
    return is_bursty && !is_fed ? std::optional(candidate) : std::nullopt;
  }

  double life() const { return static_cast<double>(activity_.processes[process_].life.length()); }

  // The outermost function that runs only in the bursts is their cause, if its caller also runs
  // between them. In a program that is otherwise idle that would be `main`, and the innermost says
  // more.
  const BurstCandidate& choose(std::span<const BurstCandidate> group) const {
    const BurstCandidate& heaviest = group.front();
    const auto between = [&](const FunctionTrace& one) { return one.time - heaviest.inside; };
    const bool is_otherwise_busy =
        between(std::ranges::max(traces_, {}, &FunctionTrace::time)) >=
        0.1 * (life() - static_cast<double>(heaviest.bursts.total_length()));
    const auto merit = [&](const BurstCandidate& one) {
      const NamedFrame& code = activity_.functions[one.bursts.function];
      const bool is_exclusive = one.outside <= 0.05 * one.inside;
      const bool covers = one.inside >= 0.9 * heaviest.inside;
      const i64 depth = is_otherwise_busy && is_exclusive ? -i64{one.depth} : i64{one.depth};
      return std::tuple(covers, code.is_own, !code.is_unnamed(), is_otherwise_busy && is_exclusive,
                        covers ? depth : 0, one.inside);
    };
    return *std::ranges::max_element(group, {}, merit);
  }

  // From whole bins to the first and the last sample.
  void sharpen(Episodes& bursts) const {
    const NamedFrame* const chosen = &activity_.functions[bursts.function];
    const std::vector<bool> within =
        activity_.calls_within([&](const NamedFrame& code) { return &code == chosen; });
    for (TimeRange& range : bursts.ranges) {
      TimeRange sampled;
      for (const Activity::Moment& moment : activity_.moments_in(
               {range.first - std::min(range.first, width_), range.last + width_})) {
        if (moment.call != Activity::none && within[moment.call] &&
            activity_.threads[moment.thread].process == process_) {
          sampled.extend_to(moment.time);
        }
      }
      range = activity_.run->snapped(sampled);
    }
    const u32 inner = busiest_function(activity_, bursts.ranges, process_);
    const auto is_its_callee = [&](const Activity::Call& call) {
      return call.function == inner && within[&call - activity_.calls.data()];
    };
    if (inner != bursts.function && std::ranges::any_of(activity_.calls, is_its_callee))
      bursts.inner = inner;
  }

  // Programs have phases. One is a burst only if the same goes on after it as before.
  bool interrupts(TimeRange range) const {
    const TimeRange life = activity_.processes[process_].life;
    const u64 margin = std::max(range.length(), 10 * width_);
    if (range.first < life.first + margin || range.last + margin > life.last) return false;
    const TimeRange before{range.first - margin, range.first - 1};
    const TimeRange after{range.last + 1, range.last + margin};
    return busiest_function(activity_, {&before, 1}, process_) ==
           busiest_function(activity_, {&after, 1}, process_);
  }

  const Activity& activity_;
  u32 process_;
  u64 width_;
  std::vector<u32> depths_;  // By call. The rest are by function.
  std::vector<FunctionTrace> traces_;
  std::vector<double> in_bin_;
  std::vector<u64> counted_for_;  // So that a recursion counts once.
  u64 stacks_counted_ = 0;
  u64 last_busy_bin_ = 0;
};

}  // namespace

std::vector<Episodes> find_bursts(const Activity& activity) {
  std::vector<u32> processes;
  for (u32 index = 0; index < activity.processes.size(); ++index) {
    // The steps of a compiler are no bursts of the build.
    const Activity::Process& process = activity.processes[index];
    if (process.cpu_time > 0 && 2 * process.life.length() >= activity.span.length())
      processes.push_back(index);
  }
  std::ranges::stable_sort(processes, std::greater(),
                           [&](u32 index) { return activity.processes[index].cpu_time; });
  processes.resize(std::min(processes.size(), most_processes_searched));
  std::vector<Episodes> found;
  for (const u32 process : processes) {
    std::ranges::move(BurstFinder(activity, process).find(), std::back_inserter(found));
  }
  return found;
}

}  // namespace hotline::analysis
