#include "ingest/truncations.h"

#include <algorithm>

#include <fmt/format.h>

#include "unwind/unwinder.h"

namespace hotline::ingest {
namespace {

// Below this share, truncation is not worth a line on every screen.
constexpr double percent_worth_noting = 0.5;

template <typename Key>
Key most_common(const std::map<Key, u64>& counts) {
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

}  // namespace

void Truncations::count_cut(Cause cause, binary::ModuleId last) {
  ++cut_;
  ++by_cause_[cause];
  if (cause == Cause::no_unwind_information) ++without_information_[last];
}

void Truncations::report(Notices& notices) {
  if (cut_ == 0 || stacks_ == stacks_reported_) return;
  stacks_reported_ = stacks_;
  const double percent = 100.0 * cut_ / stacks_;
  notices.set("truncated stacks",
              percent < percent_worth_noting ? Severity::detail : Severity::note,
              fmt::format("{:.1f}% of stacks ({} of {}) end in [truncated]{} {}", percent, cut_,
                          stacks_, by_cause_.size() > 1 ? ", most because" : " because",
                          explain(most_common(by_cause_))));
}

std::string Truncations::explain(Cause cause) const {
  switch (cause) {
    case Cause::stack_copy:
      return "they are deeper than the stack copy; copy more with --call-graph dwarf,SIZE (up to "
             "65528)";
    case Cause::no_unwind_information: {
      const binary::Module& module = modules_[most_common(without_information_)];
      if (module.elf_file() == nullptr) {
        return fmt::format("{} could not be read; give the file that was sampled with --symfs",
                           module.path());
      }
      return fmt::format(
          "{} has no unwind information there; build it with -fasynchronous-unwind-tables",
          module.name());
    }
    case Cause::implausible:
      return "they lead outside all known code; if records were lost, lower -F or raise -m";
    case Cause::depth_limit:
      return fmt::format("they are more than {} frames deep, which is hotline's limit",
                         unwind::max_frames);
    case Cause::architecture:
      return "hotline unwinds only x86 and arm64; record with --call-graph fp";
    case Cause::kernel_limit:
      return "they reach the kernel's limit; raise kernel.perf_event_max_stack, or use "
             "--call-graph dwarf";
    case Cause::stray_frame_pointers:
      return "their frame pointers lead outside all known code; record with --call-graph dwarf";
    case Cause::branch_records:
      return "the CPU's branch records hold only the latest calls; use --call-graph dwarf";
    case Cause::precise_event:
      return "a precise event's stack is taken later than its address, by when the function may "
             "have returned; record with -e cycles, without :p";
    case Cause::when_recorded:
      break;
  }
  return "they could not be unwound further when they were recorded; if they are deep, record with "
         "--call-graph dwarf,SIZE (up to 65528)";
}

}  // namespace hotline::ingest
