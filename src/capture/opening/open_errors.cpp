#include "capture/opening/open_errors.h"

#include <array>
#include <cerrno>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include "capture/events/event_names.h"
#include "capture/opening/permissions.h"
#include "capture/system/system_files.h"

namespace hotline::capture {
namespace {

void drop_branches(perf_event_attr& attr) {
  attr.sample_type &= ~u64{PERF_SAMPLE_BRANCH_STACK};
  attr.branch_sample_type = 0;
}

void drop_stack_copy(perf_event_attr& attr) {
  attr.sample_type &= ~u64{PERF_SAMPLE_STACK_USER};
  attr.sample_stack_user = 0;
}

void drop_exclusions(perf_event_attr& attr) {
  attr.exclude_user = attr.exclude_kernel = attr.exclude_hv = attr.exclude_idle = 0;
  attr.exclude_host = attr.exclude_guest = 0;
}

// Each PMU has its own errno for this, and EPERM is among them.
std::optional<Error> blame_exclusions(records::Event event, Place place) {
  if (open_event(event, place).failure == 0) return std::nullopt;
  drop_exclusions(event.attr);
  if (open_event(event, place).failure != 0) return std::nullopt;
  return Error(fmt::format("this machine cannot limit {} to those modes", event.name),
               "leave out the modifiers u, k, h, I, G and H, and --all-user or --all-kernel");
}

void drop_sampling(perf_event_attr& attr) { attr = {.type = attr.type, .config = attr.config}; }

// Takes one thing after another away from the event. What makes it open was the cause.
std::optional<Error> blame_by_elimination(records::Event event, Place place) {
  const auto opens_after = [&](const auto& change) {
    change(event.attr);
    return open_event(event, place).failure == 0;
  };
  const std::string& name = event.name;
  if (event.group_leader && opens_after([](auto&) {})) {
    return Error(fmt::format("{} does not fit in its group", name),
                 "use fewer events, all of one PMU, or leave out the grouping");
  }
  if (opens_after(drop_branches)) {
    return Error(fmt::format("this machine cannot record those branches with {}", name),
                 "`hotline doctor` says what it can do; for call graphs, use --call-graph dwarf");
  }
  if (opens_after(drop_stack_copy)) {
    return Error("the kernel refuses a stack copy of that size", "use at most 65528 bytes");
  }
  if (opens_after([](auto& attr) { attr.precise_ip = 0; })) {
    return Error(fmt::format("this machine cannot sample {} that precisely", name),
                 "use :P for the best precision on offer");
  }
  if (event.attr.type != PERF_TYPE_BREAKPOINT && opens_after(drop_sampling)) {
    return Error(
        fmt::format("{} can be counted, but not sampled like this", name),
        "sample another event, or read this one beside it: -e '{cpu-clock," + name + "}:S'");
  }
  return std::nullopt;
}

bool needs_core_pmu(const perf_event_attr& attr) {
  return attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE ||
         attr.type == PERF_TYPE_RAW;
}

}  // namespace

Error why_event_is_refused(const records::Event& event, Place place, int failure) {
  const std::string& name = event.name;
  if (failure == EMFILE) return too_few_descriptors(0);
  if (needs_core_pmu(event.attr) && !EventNames().has_core_pmu()) {
    const bool branches = event.has(PERF_SAMPLE_BRANCH_STACK);
    return Error(fmt::format("{} a hardware PMU, and this machine has none",
                             branches ? "branch records need" : name + " needs"),
                 branches ? "leave out -b and -j; for call graphs, use --call-graph dwarf"
                          : "use -e cpu-clock, or give the virtual machine a PMU");
  }
  if (place.cgroup >= 0 && failure == ENOENT) {
    return Error(
        "that cgroup has no perf_event controller",
        "enable any controller in the root's cgroup.subtree_control, which brings it along");
  }
  if (const std::optional<Error> cause = blame_exclusions(event, place)) return *cause;
  if (failure == EACCES || failure == EPERM) {
    const int level = event.attr.type == PERF_TYPE_TRACEPOINT ? -1 : 0;
    return Error(fmt::format("no permission to sample {} ({})", name, paranoid_level_text()),
                 remedy_for_paranoid_level(level));
  }
  if (const std::optional<Error> cause = blame_by_elimination(event, place)) return *cause;
  if (event.attr.type == PERF_TYPE_BREAKPOINT) {
    return failure == ENOSPC
               ? Error(fmt::format("no debug register is free for {}", name),
                       "use fewer breakpoints")
               : Error(fmt::format("the CPU cannot watch {}", name),
                       "use 1, 2, 4 or 8 aligned bytes; x86 watches w, rw or x, but not r alone");
  }
  if (failure == EBUSY) {
    return Error(fmt::format("another program holds the PMU that {} needs", name), "stop that one");
  }
  return Error(fmt::format("this machine cannot sample {}: {}", name, errno_text(failure)),
               "`hotline list` shows what it has");
}

Error why_thread_is_refused(i32 tid) {
  const std::string who = fmt::format("process {} ({})", status_number(tid, "Tgid").value_or(tid),
                                      thread_name(tid, tid));
  const u32 owner = status_number(tid, "Uid").value_or(getuid());
  if (owner != getuid()) {
    return Error(fmt::format("{} belongs to {}", who, user_name(owner)),
                 "run hotline as that user, or as root");
  }
  return Error(who + " is protected: it is setuid, has more privileges, or is not dumpable",
               "run hotline as root");
}

Error too_few_descriptors(size_t needed) {
  constexpr size_t for_files = 64;
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return Error(fmt::format("too few file descriptors: this needs about {}, and the limit is {}",
                           needed + for_files, limit.rlim_cur),
               "raise it with `ulimit -n`, or sample fewer threads or events");
}

void require_spare_descriptors(size_t needed) {
  std::array<Descriptor, 32> spare;
  for (Descriptor& one : spare) {
    one = Descriptor(open("/", O_PATH | O_CLOEXEC));
    if (!one) throw too_few_descriptors(needed);
  }
}

}  // namespace hotline::capture
