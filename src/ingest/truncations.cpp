#include "ingest/truncations.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/file.h"
#include "unwind/unwinder.h"

namespace hotline::ingest {
namespace {

// Below this share, truncation is not worth a line on every screen.
constexpr double percent_worth_noting = 0.5;

bool is_installed(std::string_view path) {
  return (path.starts_with("/usr/") && !path.starts_with("/usr/local/")) ||
         path.starts_with("/lib") || path.starts_with("/bin/") || path.starts_with("/sbin/") ||
         path.starts_with('[');
}

}  // namespace

Truncations::Cause Truncations::cause_numbered(size_t number) {
  const bool is_known = number != 0 && number <= static_cast<size_t>(Cause::chosen_depth);
  return is_known ? static_cast<Cause>(number) : Cause::unrecorded;
}

void Truncations::count_cut(Cause cause, const profile::Frame& last, u64 period) {
  ++cut_;
  cut_periods_[cause] += static_cast<double>(period);
  if (cause != Cause::no_unwind_information && cause != Cause::unreadable_file) return;
  // A majority vote, in constant space, for the address that most stacks of the module end at.
  Place& place = places_[cause][last.module];
  ++place.stacks;
  if (place.lead == 0) place.example = last;
  place.example == last ? ++place.lead : --place.lead;
}

void Truncations::report(Notices& notices) {
  if (cut_ == 0 || stacks_ == stacks_reported_) return;
  stacks_reported_ = stacks_;
  double percent = 0;
  for (const auto& [cause, period] : cut_periods_) percent += 100 * period / std::max(period_, 1.0);
  const auto commonest =
      std::ranges::max_element(cut_periods_, {}, [](const auto& entry) { return entry.second; });
  // Where samples differ in weight, their counts would seem to contradict the share.
  const bool counts_agree = std::abs(100.0 * cut_ / stacks_ - percent) < 0.1;
  const std::string counts = counts_agree ? fmt::format(" ({} of {})", cut_, stacks_) : "";
  notices.set("truncated stacks",
              percent < percent_worth_noting ? Severity::detail : Severity::note,
              fmt::format("{:.1f}% of stacks{} end in [truncated]{} {}", percent, counts,
                          cut_periods_.size() > 1 ? ", most because" : " because",
                          explain(commonest->first)));
}

void Truncations::mark_modules(binary::ModuleSet& in_use) const {
  for (const auto& [cause, places] : places_) in_use.insert(commonest_place(cause).module);
}

void Truncations::forget(const binary::ModuleSet& retired) {
  for (auto& [cause, places] : places_) {
    std::erase_if(places, [&](const auto& place) { return retired.contains(place.first); });
  }
}

const profile::Frame& Truncations::commonest_place(Cause cause) const {
  const auto stacks_of = [](const auto& entry) { return entry.second.stacks; };
  return std::ranges::max_element(places_.at(cause), {}, stacks_of)->second.example;
}

std::string Truncations::explain_missing_information() const {
  const profile::Frame& frame = commonest_place(Cause::no_unwind_information);
  const binary::Module& module = modules_[frame.module];
  std::string fact =
      fmt::format("{} has no unwind information there, and its instructions do not show the frame",
                  module.name());
  if (is_installed(module.path())) return fact;
  const std::optional<ElfAddress> address = module.address_of(frame.code_offset());
  const std::optional<binary::SourceLine> line = address ? module.line_at(*address) : std::nullopt;
  // A compiler that writes debug information describes its frames too, so what is left is assembly.
  if (!line && module.debug_info() == nullptr) return fact + "; build it with -g";
  return fmt::format("{}; describe that with .cfi directives{}", fact,
                     line ? fmt::format(" in {}", base_name(line->file)) : "");
}

std::string Truncations::explain(Cause cause) const {
  switch (cause) {
    case Cause::largest_copy:
      return "they are deeper than the largest copy, 64 KB, and nothing proved their outer frames";
    case Cause::no_unwind_information:
      return explain_missing_information();
    case Cause::fixed_copy:
      return "they are deeper than the stack copy; use hotline's -g with no size and no "
             "--keep-stacks, or copy more with --call-graph dwarf,SIZE (up to 65528)";
    case Cause::unreadable_stack:
      return "the kernel could not copy the stack, which happens while it grows and during execve";
    case Cause::small_copy:
      return "they are deeper than the small copy that was taken, for these events or under this "
             "load; use --call-graph dwarf,65528";
    case Cause::protected_process:
      return "they are deeper than the copy, and this user may not read the rest from the process; "
             "start it from hotline, or run as root";
    case Cause::jit_code:
      return std::string("generated code keeps no frame pointer there") +
             (std::ranges::count(modules_.all(), "libjvm.so", &binary::Module::name) != 0
                  ? "; record with hotline's -g, or start java with -XX:+PreserveFramePointer"
                  : "");
    case Cause::other_stack:
      return "they go on in a goroutine's stack, and C code on the way keeps no frame pointers; "
             "build that with CGO_CFLAGS='-O2 -g -fno-omit-frame-pointer'";
    case Cause::deep_goroutine:
      return "they go on in a goroutine's stack for more frames than the kernel follows; raise "
             "kernel.perf_event_max_stack";
    case Cause::unreadable_file:
      return fmt::format(
          "{} could not be read; give the file that was sampled with --symfs, "
          "to a recording that has its stack copies",
          modules_[commonest_place(cause).module].path());
    case Cause::implausible:
      return "their unwind information leads outside all known code";
    case Cause::lost_records:
      return "they lead outside all known code, after records were lost; lower -F or raise -m";
    case Cause::precise_event:
      return "a precise event's stack is taken later than its address, by when the function may "
             "have returned; record with -e cycles, without :p";
    case Cause::depth_limit:
      return fmt::format("they are more than {} frames deep, which is hotline's limit",
                         unwind::max_frames);
    case Cause::max_stack:
      return "they were recorded with --max-stack";
    case Cause::architecture:
      return "hotline unwinds only x86 and arm64; record with --call-graph fp";
    case Cause::kernel_limit:
      return "they reach the kernel's limit; raise kernel.perf_event_max_stack, or use "
             "--call-graph dwarf";
    case Cause::chosen_depth:
      return "they reach the depth that was given to --call-graph fp";
    case Cause::stray_frame_pointers:
      return "their frame pointers lead outside all known code; record with --call-graph dwarf";
    case Cause::branch_records:
      return "the CPU's branch records hold only the latest calls; use --call-graph dwarf";
    case Cause::generated_code:
      return "the JVM was rearranging their frames, or their code was gone before it could be read";
    case Cause::virtual_thread:
      return "they are of virtual threads, whose outer frames the JVM had moved to its heap";
    case Cause::hidden_callers:
      return "compiled Java methods keep no frame pointers; use -g, which needs none";
    case Cause::unrecorded:
      break;
  }
  return "they could not be unwound further when they were recorded, by a version that did not "
         "store why";
}

}  // namespace hotline::ingest
