#include "capture/abilities.h"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "base/architecture.h"
#include "base/error.h"
#include "capture/kernel_features.h"
#include "capture/memory_events.h"
#include "capture/opening/event_choice.h"
#include "capture/system/kernel_snapshot.h"
#include "capture/system/system_files.h"
#include "capture/system/this_machine.h"
#include "capture/watchpoints.h"

namespace hotline::capture {
namespace {

Ability lacking(std::string name, const Error& why) {
  return {std::move(name), false, why.what(), why.remedy()};
}

Ability by_paranoid_level(std::string name, bool allowed, std::string detail, int level) {
  if (allowed) return {std::move(name), true, std::move(detail)};
  return {std::move(name), false, fmt::format("it needs a paranoid level of {} or less", level),
          remedy_for_paranoid_level(level)};
}

bool timer_shows_accesses() { return host_architecture() == Architecture::x86_64; }

class HardwareTrials {
 public:
  HardwareTrials(const EventNames& names, const Permissions& permissions)
      : names_(names), permissions_(permissions) {}

  void add_to(std::vector<Ability>& abilities) const {
    abilities.push_back(counters());
    abilities.push_back(precision());
    abilities.push_back(memory_events());
    abilities.push_back(attempt("Branch records", {.fields = {.branches = PERF_SAMPLE_BRANCH_ANY}},
                                "record -b and -j", ""));
    abilities.push_back(attempt("LBR call graphs", {.call_graph = {CallGraphMode::lbr}},
                                "--call-graph lbr", "use -g, which needs no hardware"));
  }

 private:
  std::vector<EventSpec> choose(const Request& request) const {
    Notices unheard;
    const Scope self{.kind = Scope::Kind::command, .cpus = online_cpus()};
    return choose_events(request, names_, self, permissions_, unheard);
  }

  Ability attempt(std::string name, const Request& request, std::string use,
                  std::string remedy) const {
    if (!names_.has_core_pmu()) return {std::move(name), false, "no PMU", std::move(remedy)};
    try {
      choose(request);
      return {std::move(name), true, std::move(use)};
    } catch (const Error& error) {
      return {std::move(name), false, error.what(), std::move(remedy)};
    }
  }

  Ability counters() const {
    std::vector<std::string> pmus;
    for (const Pmu& pmu : names_.pmus) {
      if (pmu.is_core) pmus.push_back(pmu.name);
    }
    Ability ability =
        attempt("Hardware PMU", {.events = {"cycles"}}, fmt::to_string(fmt::join(pmus, ", ")), "");
    if (pmus.empty()) {
      ability.detail = "none, so the default event is the timer, cpu-clock";
      ability.remedy = "use bare metal, or a virtual machine that is given a PMU";
    }
    return ability;
  }

  Ability precision() const {
    Ability ability = attempt("Precise events", {.events = {"cycles:p"}}, "", "");
    if (names_.has_arm_cores()) ability.present = false;
    if (ability.present) {
      const u64 level = choose({}).front().event.attr.precise_ip;
      ability.detail = fmt::format("cycles:{}", std::string(level, 'p'));
    } else {
      ability.detail = "a sample tends to land on the instruction after the costly one";
    }
    return ability;
  }

  Ability memory_events() const {
    const std::string name = "Memory events";
    const std::string instead =
        timer_shows_accesses() ? "`hotline c2c` finds false sharing with the timer instead" : "";
    const Lookup<MemoryEvents> found = try_memory_events({.target = {.command = {"true"}}}).events;
    const std::string& lack = found ? found->blind_to_contention : found.miss().reason;
    if (!lack.empty()) return {name, false, lack, instead};
    return {name, true, fmt::to_string(fmt::join(found->events, ","))};
  }

  const EventNames& names_;
  const Permissions& permissions_;
};

Ability watchpoint_ability() {
  const Lookup<records::Event> event = Watchpoints::event({});
  if (!event) return {"Watchpoints", false, event.miss().reason};
  return {
      "Watchpoints", true,
      timer_shows_accesses() ? "mem: events, and c2c's search for quiet writers" : "mem: events"};
}

Ability tracepoint_ability(const Tracepoints& tracepoints) {
  if (const std::optional<Error> error = tracepoints.why_unreadable()) {
    return lacking("Tracepoints", *error);
  }
  return {"Tracepoints", true, "see `hotline list tracepoint`"};
}

Ability kernel_names_ability() {
  if (kernel_text_start()) return {"Kernel names", true, "from /proc/kallsyms"};
  return {"Kernel names", false,
          fmt::format("/proc/kallsyms hides its addresses (kernel.kptr_restrict is {})",
                      kernel_setting("kptr_restrict").value_or(0)),
          geteuid() == 0 ? "run `sysctl kernel.kptr_restrict=1`, with CAP_SYSLOG"
                         : "run `sudo sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1`"};
}

Ability kernel_code_ability() {
  const Lookup<Descriptor> kcore = open_regular_file("/proc/kcore");
  if (kcore) return {"Kernel code", true, "annotated from /proc/kcore"};
  return {"Kernel code", false, "/proc/kcore: " + kcore.miss().reason,
          fmt::format("to annotate the kernel, {}give its vmlinux with -k",
                      needs_root_to_read("/proc/kcore") ? "run as root, or " : "")};
}

Ability rate_ability() {
  const i64 highest = kernel_setting("perf_event_max_sample_rate").value_or(0);
  const bool enough = highest >= i64{Request::default_frequency};
  return {"Default rate", enough, fmt::format("the kernel allows {} Hz", highest),
          enough ? "" : "raise kernel.perf_event_max_sample_rate"};
}

}  // namespace

std::string machine_and_user() {
  const records::RunDescription machine = describe_this_machine();
  return fmt::format("Linux {} on {}, {} CPUs; user {}; {}", machine.os_release, machine.machine,
                     machine.cpus_online, user_name(geteuid()), paranoid_level_text());
}

std::vector<Ability> find_abilities() {
  const EventNames names;
  std::vector<Ability> abilities;
  try {
    const Permissions permissions = Permissions::probe();
    abilities = {{"Own processes", true, "-p, -t and -- COMMAND"},
                 by_paranoid_level("Kernel time", permissions.kernel, "sampled too", 1),
                 by_paranoid_level("Whole system", permissions.whole_system, "-a, -C and -G", 0),
                 rate_ability()};
    HardwareTrials(names, permissions).add_to(abilities);
    abilities.push_back(watchpoint_ability());
    std::ranges::move(kernel_features(permissions), std::back_inserter(abilities));
  } catch (const Error& error) {
    abilities = {lacking("Sampling", error)};
  }
  abilities.push_back(tracepoint_ability(names.tracepoints));
  abilities.push_back(kernel_names_ability());
  abilities.push_back(kernel_code_ability());
  return abilities;
}

}  // namespace hotline::capture
