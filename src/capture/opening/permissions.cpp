#include "capture/opening/permissions.h"

#include <cerrno>

#include <fmt/format.h>
#include <linux/capability.h>
#include <linux/seccomp.h>
#include <unistd.h>

#include "base/error.h"
#include "capture/opening/perf_event.h"
#include "capture/system/system_files.h"

namespace hotline::capture {
namespace {

// The kernel's own check of the paranoid level says EACCES; container runtimes say EPERM or ENOSYS.
Error why_sampling_is_forbidden(int failure) {
  const std::optional<i64> level = kernel_setting("perf_event_paranoid");
  if (!level) {
    return Error("this kernel has no perf events, or /proc is not mounted",
                 "use a kernel built with CONFIG_PERF_EVENTS");
  }
  if (failure == EACCES && *level > 2) {
    return Error(paranoid_level_text() + ", which forbids sampling", remedy_for_paranoid_level(2));
  }
  const bool refused = failure == EACCES || failure == EPERM || failure == ENOSYS;
  if (refused && status_number(getpid(), "Seccomp") == u32{SECCOMP_MODE_FILTER}) {
    // Linux 5.8 took CAP_PERFMON out of CAP_SYS_ADMIN. The levels above 2 are distributions' own.
    const bool has_perfmon =
        *level <= 2 && kernel_setting("cap_last_cap").value_or(CAP_PERFMON) >= CAP_PERFMON;
    return Error("a seccomp profile blocks perf_event_open",
                 fmt::format("allow that call; for Docker, run the container with --cap-add {}",
                             has_perfmon ? "PERFMON" : "SYS_ADMIN"));
  }
  return Error("the kernel refuses perf_event_open: " + errno_text(failure),
               failure == EMFILE ? "raise the limit with `ulimit -n`"
                                 : "check the policy of SELinux or AppArmor, or run as root");
}

template <typename Change>
bool accepts_dummy(Place place, const Change& change) {
  records::Event event = dummy_event();
  change(event.attr);
  return open_event(event, place).failure == 0;
}

}  // namespace

Permissions Permissions::probe() {
  const Place self{.tid = Place::self};
  const Opened least = open_event(dummy_event(), self);
  if (least.failure != 0) throw why_sampling_is_forbidden(least.failure);
  const Place cpu{.cpu = static_cast<i32>(online_cpus().front())};
  return {
      .kernel = accepts_dummy(self, [](auto& attr) { attr.exclude_kernel = 0; }),
      .whole_system = accepts_dummy(cpu, [](auto&) {}),
      .counts_losses = accepts_dummy(self, [](auto& attr) { attr.read_format = PERF_FORMAT_LOST; }),
      .reports_build_ids = accepts_dummy(self, [](auto& attr) { attr.build_id = 1; }),
      .reports_bpf_programs = accepts_dummy(self, [](auto& attr) { attr.ksymbol = 1; }),
      .packs_weights =
          accepts_dummy(self, [](auto& attr) { attr.sample_type = PERF_SAMPLE_WEIGHT_STRUCT; })};
}

std::string remedy_for_paranoid_level(int level) {
  return fmt::format("run as root, or run `sudo sysctl kernel.perf_event_paranoid={}`", level);
}

std::string paranoid_level_text() {
  const std::optional<i64> level = kernel_setting("perf_event_paranoid");
  return "kernel.perf_event_paranoid is " + (level ? std::to_string(*level) : "unknown");
}

}  // namespace hotline::capture
