#include "capture/memory_events.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.h"
#include "capture/opening/event_choice.h"

namespace hotline::capture {
namespace {

bool has_term(const Pmu& pmu, std::string_view term) {
  return std::ranges::count(pmu.term_names(), term) != 0;
}

void add_intel_events(const Pmu& pmu, u32 load_latency, std::vector<std::string>& events) {
  if (!pmu.terms_of("mem-loads")) return;
  const std::string threshold =
      has_term(pmu, "ldlat") ? fmt::format(",ldlat={}", load_latency) : "";
  const std::string loads = fmt::format("{}/mem-loads{}/P", pmu.name, threshold);
  // From Golden Cove on, loads only get their data source in a group that this event leads.
  events.push_back(pmu.terms_of("mem-loads-aux")
                       ? fmt::format("{{{}/mem-loads-aux/,{}}}", pmu.name, loads)
                       : loads);
  if (pmu.terms_of("mem-stores")) events.push_back(fmt::format("{}/mem-stores/P", pmu.name));
}

// IBS samples operations of every kind. Its latency filter starts at 128 cycles.
MemoryEvents amd_events(const Pmu& ibs, u32 load_latency) {
  std::vector<std::string> terms;
  if (has_term(ibs, "ldlat") && load_latency >= 128) {
    terms.push_back(fmt::format("ldlat={}", load_latency));
  }
  // The hardware cannot leave out the kernel. With this term, the kernel does so itself.
  if (has_term(ibs, "swfilt")) terms.emplace_back("swfilt=1");
  MemoryEvents found{{fmt::format("ibs_op/{}/", fmt::join(terms, ","))}};
  if (ibs.capability("zen4_ibs_extensions") != "1") {
    found.blind_to_contention = "before Zen 4, AMD's IBS does not report modified lines";
  }
  return found;
}

std::string why_refused(const Error& refusal, const std::vector<std::string>& events,
                        const Request& request, const Scope& scope,
                        const Permissions& permissions) {
  if (!events.front().starts_with("ibs_op/")) {
    return fmt::format("the memory events that this machine lists do not open ({})",
                       refusal.what());
  }
  const bool filters = events.front().find("swfilt") != std::string::npos;
  if (!filters && !permissions.kernel) {
    return "this kernel's IBS cannot leave out kernel code, which this user may not sample";
  }
  if (!filters && (request.only_user || request.only_kernel)) {
    return "this kernel's IBS cannot tell user code from kernel code";
  }
  if (scope.kind != Scope::Kind::cpus) {
    return "IBS does not open for single processes, which needs Linux 6.2 (-a works without)";
  }
  return fmt::format("IBS does not open ({})", refusal.what());
}

}  // namespace

void MemoryEvents::add_to(Request& request) const {
  request.events = events;
  request.fields.cpu = true;
  request.fields.data_address = true;
  request.fields.physical_address = true;
  request.fields.weight = true;
}

Lookup<MemoryEvents> find_memory_events(u32 load_latency, std::string_view pmu_folder) {
  const std::vector<Pmu> pmus = find_pmus(pmu_folder);
  MemoryEvents intel;
  for (const Pmu& pmu : pmus) {
    if (pmu.name == "ibs_op") return amd_events(pmu, load_latency);
    if (pmu.name.starts_with("arm_spe")) {
      return Miss{"this machine samples memory through Arm SPE, whose traces hotline cannot read"};
    }
    // A hypervisor may list the events while it withholds the precise sampling that they need.
    if (pmu.is_core && pmu.capability("max_precise") != "0") {
      add_intel_events(pmu, load_latency, intel.events);
    }
  }
  if (!intel.events.empty()) return intel;
  return Miss{std::ranges::any_of(pmus, &Pmu::is_core) ? "this machine's PMU has no memory events"
                                                       : "this machine has no hardware PMU"};
}

MemoryEventTrial try_memory_events(Request request, u32 load_latency) {
  const Lookup<MemoryEvents> found = find_memory_events(load_latency);
  if (!found) return {found};
  found->add_to(request);
  Notices unheard;
  const Permissions permissions = Permissions::probe();
  const Scope scope = resolve_target(request.target, permissions, unheard);
  try {
    for (const EventSpec& spec : choose_events(request, {}, scope, permissions, unheard)) {
      if (!spec.best_precision || spec.event.attr.precise_ip != 0) continue;
      return {Miss{"this machine's memory events are not precise, and so give no addresses"}, true};
    }
    return {found};
  } catch (const Error& refusal) {
    return {Miss{why_refused(refusal, found->events, request, scope, permissions)}, true};
  }
}

}  // namespace hotline::capture
