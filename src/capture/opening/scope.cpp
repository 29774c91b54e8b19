#include "capture/opening/scope.h"

#include <algorithm>
#include <cerrno>
#include <set>

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/string_tools.h"
#include "capture/system/system_files.h"

namespace hotline::capture {
namespace {

i32 process_of(i32 tid, std::string_view what) {
  const std::optional<u32> pid = status_number(tid, "Tgid");
  if (!pid) {
    throw Error(fmt::format("there is no {} {}", what, tid),
                "check the number with `ps -eL`; inside a container, numbers differ");
  }
  return static_cast<i32>(*pid);
}

std::string name_threads(std::string_view what, const std::vector<i32>& ids) {
  if (ids.size() > 1) return fmt::format("{}s {}", what, fmt::join(ids, ","));
  return fmt::format("{} {} ({})", what, ids.front(), thread_name(ids.front(), ids.front()));
}

Scope process_scope(const Target& target) {
  std::set<i32> pids;
  std::set<i32> tids;
  for (const i32 pid : target.pids) pids.insert(process_of(pid, "process"));
  for (const i32 tid : target.tids) {
    if (!pids.contains(process_of(tid, "thread"))) tids.insert(tid);
  }
  Scope scope{.kind = Scope::Kind::processes,
              .pids = {pids.begin(), pids.end()},
              .tids = {tids.begin(), tids.end()},
              .tree = target.tree};
  if (!pids.empty()) scope.name = name_threads("pid", scope.pids);
  if (scope.tree) scope.name += " with children";
  if (!tids.empty()) scope.name += (pids.empty() ? "" : ", ") + name_threads("tid", scope.tids);
  return scope;
}

u32 uid_named(const std::string& name) {
  if (const passwd* entry = getpwnam(name.c_str())) return entry->pw_uid;
  if (const std::optional<u32> number = parse_number<u32>(name)) return *number;
  throw Error(fmt::format("there is no user named '{}'", name), "give a login name or a uid");
}

Scope user_scope(u32 uid) {
  return {.kind = Scope::Kind::user, .name = "user " + user_name(uid), .user = uid};
}

Descriptor open_cgroup(const std::string& name) {
  std::string root = mount_point_of("cgroup", "perf_event");
  if (root.empty()) root = mount_point_of("cgroup2");
  if (root.empty()) {
    throw Error("no cgroup file system is mounted",
                "run `sudo mount -t cgroup2 none /sys/fs/cgroup`");
  }
  const std::string path = name.starts_with(root + "/") ? name : fmt::format("{}/{}", root, name);
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder) {
    throw Error(fmt::format("cannot open the cgroup {}: {}", path, errno_text(errno)),
                "name it as /proc/PID/cgroup does");
  }
  return folder;
}

void check_online(const std::vector<u32>& cpus) {
  const std::vector<u32> online = online_cpus();
  for (const u32 cpu : cpus) {
    if (std::ranges::binary_search(online, cpu)) continue;
    throw Error(fmt::format("CPU {} is not online", cpu),
                "choose among " + read_value("/sys/devices/system/cpu/online"));
  }
}

Scope cpu_scope(const Target& target, const Permissions& permissions) {
  check_online(target.cpus);
  Scope scope{.kind = Scope::Kind::cpus, .name = "whole system", .cpus = target.cpus};
  scope.chose_cpus = !target.cpus.empty();
  if (scope.chose_cpus) {
    scope.name =
        fmt::format("CPU{} {}", target.cpus.size() > 1 ? "s" : "", fmt::join(target.cpus, ","));
  }
  if (!target.cgroup.empty()) {
    scope.cgroup = open_cgroup(target.cgroup);
    scope.name = "cgroup " + target.cgroup + (target.cpus.empty() ? "" : " on " + scope.name);
  }
  if (!permissions.whole_system) {
    throw Error(paranoid_level_text() + ", which forbids sampling whole CPUs",
                "choose a process with -p, " + remedy_for_paranoid_level(0));
  }
  return scope;
}

bool is_in_pid_namespace() {
  constexpr ino_t initial_namespace = 0xeffffffc;  // Fixed by the kernel's ABI.
  struct stat status{};
  return stat("/proc/self/ns/pid", &status) == 0 && status.st_ino != initial_namespace;
}

void warn_of_overridden(const Target& target, Notices& notices) {
  const bool by_id = !target.pids.empty() || !target.tids.empty();
  const std::string_view winner = !target.pids.empty() ? "-p" : by_id ? "-t" : "--uid";
  const auto overrides = [&](bool given, std::string_view loser) {
    if (given) notices.add(Severity::warning, fmt::format("{} overrides {}", winner, loser));
  };
  overrides(by_id && !target.user.empty(), "--uid");
  overrides(target.whole_system, "-a");
  overrides(!target.cpus.empty(), "-C");
  overrides(!target.cgroup.empty(), "-G");
}

Scope choose_scope(const Target& target, const Permissions& permissions, Notices& notices) {
  if (target.tree && target.pids.empty()) {
    throw Error("--tree needs -p", "name the parent with that, or leave --tree out");
  }
  const bool by_id = !target.pids.empty() || !target.tids.empty();
  if (by_id || !target.user.empty()) {
    warn_of_overridden(target, notices);
    return by_id ? process_scope(target) : user_scope(uid_named(target.user));
  }
  if (target.whole_system || !target.cpus.empty() || !target.cgroup.empty()) {
    return cpu_scope(target, permissions);
  }
  if (!target.command.empty()) {
    return {.kind = Scope::Kind::command, .name = fmt::to_string(fmt::join(target.command, " "))};
  }
  if (permissions.whole_system) return cpu_scope(target, permissions);
  notices.add(Severity::note,
              fmt::format("sampling only your own processes, as {}; for the whole system, {}",
                          paranoid_level_text(), remedy_for_paranoid_level(0)));
  return user_scope(getuid());
}

}  // namespace

std::vector<i32> Scope::processes() const {
  if (kind == Kind::cpus) return all_processes();
  if (kind == Kind::user) {
    std::vector<i32> found = all_processes();
    std::erase_if(found, [&](i32 pid) { return status_number(pid, "Uid") != user; });
    return found;
  }
  std::set<i32> found(pids.begin(), pids.end());
  if (tree) std::ranges::copy(descendants_of(pids), std::inserter(found, found.end()));
  for (const i32 tid : tids) {
    if (const std::optional<u32> pid = status_number(tid, "Tgid")) found.insert(*pid);
  }
  return {found.begin(), found.end()};
}

std::vector<i32> Scope::threads() const {
  std::vector<i32> found = tids;
  std::vector<i32> whole = kind == Kind::user ? processes() : pids;
  if (tree) std::ranges::copy(descendants_of(pids), std::back_inserter(whole));
  for (const i32 pid : whole) std::ranges::copy(threads_of(pid), std::back_inserter(found));
  return found;
}

Scope resolve_target(const Target& target, const Permissions& permissions, Notices& notices) {
  Scope scope = choose_scope(target, permissions, notices);
  if (scope.cpus.empty()) scope.cpus = online_cpus();
  if (scope.kind == Scope::Kind::cpus && is_in_pid_namespace()) {
    notices.add(Severity::warning,
                "processes outside this PID namespace have no ids here, and are counted under "
                "swapper; run hotline on the host, or with Docker's --pid=host");
  }
  return scope;
}

}  // namespace hotline::capture
