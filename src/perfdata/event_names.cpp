#include "perfdata/event_names.h"

#include <array>
#include <span>

#include <fmt/format.h>
#include <linux/hw_breakpoint.h>

#include "records/tracing_data.h"

namespace hotline::perfdata {
namespace {

constexpr std::array hardware_event_names{"cycles",
                                          "instructions",
                                          "cache-references",
                                          "cache-misses",
                                          "branches",
                                          "branch-misses",
                                          "bus-cycles",
                                          "stalled-cycles-frontend",
                                          "stalled-cycles-backend",
                                          "ref-cycles"};
constexpr std::array software_event_names{
    "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
    "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
    "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches"};

std::string listed_name(std::span<const char* const> names, u64 index, const char* otherwise) {
  return index < names.size() ? names[index] : otherwise;
}

std::string cache_event_name(u64 config) {
  constexpr std::array caches{"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"};
  constexpr std::array accesses{"loads", "stores", "prefetches"};
  constexpr std::array misses{"load-misses", "store-misses", "prefetch-misses"};
  const bool missed = (config >> 16 & 0xff) == PERF_COUNT_HW_CACHE_RESULT_MISS;
  return listed_name(caches, config & 0xff, "unknown-cache") + "-" +
         listed_name(missed ? misses : accesses, config >> 8 & 0xff, "unknown");
}

std::string breakpoint_name(const perf_event_attr& attr) {
  const auto letter = [&](u32 kind, const char* text) { return attr.bp_type & kind ? text : ""; };
  return fmt::format("mem:{:#x}:{}{}{}", attr.bp_addr, letter(HW_BREAKPOINT_R, "r"),
                     letter(HW_BREAKPOINT_W, "w"), letter(HW_BREAKPOINT_X, "x"));
}

std::string modifiers_of(const perf_event_attr& attr) {
  std::string letters;
  if (attr.exclude_kernel || attr.exclude_user || attr.exclude_hv) {
    if (!attr.exclude_kernel) letters += 'k';
    if (!attr.exclude_user) letters += 'u';
    if (!attr.exclude_hv) letters += 'h';
  }
  letters.append(attr.precise_ip, 'p');
  // A bare name stands for the host alone, and a name with modifiers for host and guests.
  if (attr.exclude_host || (attr.exclude_guest != 0) != letters.empty()) {
    if (!attr.exclude_host) letters += 'H';
    if (!attr.exclude_guest) letters += 'G';
  }
  return letters.empty() ? letters : ":" + letters;
}

std::string name_from(const perf_event_attr& attr, const records::TracingData& tracing) {
  constexpr size_t longest_part = 512;  // Thousands of events may share one format.
  // On a hybrid CPU, the upper half of a generic event's config says which PMU counts it.
  const u32 generic = static_cast<u32>(attr.config);
  switch (attr.type) {
    case PERF_TYPE_HARDWARE:
      return listed_name(hardware_event_names, generic, "unknown-hardware") + modifiers_of(attr);
    case PERF_TYPE_SOFTWARE:
      return listed_name(software_event_names, generic, "unknown-software") + modifiers_of(attr);
    case PERF_TYPE_HW_CACHE:
      return cache_event_name(generic) + modifiers_of(attr);
    case PERF_TYPE_RAW:
      return fmt::format("raw {:#x}{}", attr.config, modifiers_of(attr));
    case PERF_TYPE_BREAKPOINT:
      return breakpoint_name(attr) + modifiers_of(attr);
    case PERF_TYPE_TRACEPOINT:
      if (const records::TracepointFormat* format = tracing.find(attr.config)) {
        return fmt::format("{}:{}", format->system.substr(0, longest_part),
                           format->name.substr(0, longest_part));
      }
      return "unknown tracepoint";
    default:
      return fmt::format("unknown attr type: {}", attr.type);
  }
}

}  // namespace

void name_unnamed_events(records::RunDescription& run) {
  const records::TracingData tracing(run.tracing_data);
  for (records::Event& event : run.events) {
    if (event.name.empty()) event.name = name_from(event.attr, tracing);
  }
}

}  // namespace hotline::perfdata
