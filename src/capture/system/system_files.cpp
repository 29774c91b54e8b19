#include "capture/system/system_files.h"

#include <algorithm>
#include <map>
#include <memory>

#include <dirent.h>
#include <fmt/format.h>
#include <mntent.h>
#include <pwd.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"
#include "base/string_tools.h"

namespace hotline::capture {
namespace {

std::vector<i32> numbers_in(const std::string& folder) {
  std::vector<i32> numbers;
  for (const std::string& name : names_in(folder)) {
    if (const std::optional<i32> number = parse_number<i32>(name)) numbers.push_back(*number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::string status_field(i32 tid, std::string_view key) {
  return std::string(field_of(read_value(fmt::format("/proc/{}/status", tid)), key));
}

std::vector<i32> with_descendants(std::vector<i32> tree, i32 left_out) {
  std::multimap<i32, i32> children;
  for (const i32 child : all_processes()) {
    if (child == left_out || std::ranges::find(tree, child) != tree.end()) continue;
    children.emplace(status_number(child, "PPid").value_or(0), child);
  }
  for (size_t next = 0; next < tree.size(); ++next) {
    while (const auto child = children.extract(tree[next])) tree.push_back(child.mapped());
  }
  return tree;
}

}  // namespace

std::string read_value(const std::string& path) {
  const Lookup<std::string> text = read_file(path);
  return text ? std::string(trim(*text)) : std::string();
}

std::vector<std::string> names_in(const std::string& folder) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    if (entry->d_name[0] != '.') names.emplace_back(entry->d_name);
  }
  std::ranges::sort(names);
  return names;
}

std::optional<i64> kernel_setting(std::string_view name) {
  return parse_number<i64>(read_value(fmt::format("/proc/sys/kernel/{}", name)));
}

std::vector<u32> online_cpus() {
  std::vector<u32> cpus =
      parse_cpu_list(read_value("/sys/devices/system/cpu/online")).value_or(std::vector<u32>());
  if (!cpus.empty()) return cpus;
  // A chroot or a sandbox often has no /sys.
  const std::string statistics = read_value("/proc/stat");
  for (std::string_view line : split(statistics, '\n')) {
    if (!line.starts_with("cpu")) continue;
    if (const std::optional<u32> cpu = parse_number<u32>(take_word(line).substr(3)))
      cpus.push_back(*cpu);
  }
  if (cpus.empty()) throw Error("/proc is not mounted", "run `mount -t proc proc /proc`");
  return cpus;
}

std::string mount_point_of(std::string_view type, std::string_view option) {
  const std::unique_ptr<FILE, int (*)(FILE*)> mounts(setmntent("/proc/mounts", "re"), endmntent);
  while (const mntent* mount = mounts ? getmntent(mounts.get()) : nullptr) {
    const bool has_option = option.empty() || hasmntopt(mount, std::string(option).c_str());
    if (mount->mnt_type == type && has_option) return mount->mnt_dir;
  }
  return {};
}

std::vector<i32> all_processes() { return numbers_in("/proc"); }

std::vector<i32> process_tree(i32 pid) { return with_descendants({pid}, 0); }

std::vector<i32> descendants_of(const std::vector<i32>& pids) {
  std::vector<i32> found = with_descendants(pids, getpid());
  found.erase(found.begin(), found.begin() + std::ssize(pids));
  return found;
}

std::vector<i32> threads_of(i32 pid) { return numbers_in(fmt::format("/proc/{}/task", pid)); }

std::string thread_name(i32 pid, i32 tid) {
  const Lookup<std::string> line = read_file(fmt::format("/proc/{}/task/{}/comm", pid, tid));
  return line && !line->empty() ? line->substr(0, line->size() - 1) : std::string();
}

std::optional<u32> status_number(i32 tid, std::string_view key) {
  const std::string field = status_field(tid, key);
  std::string_view numbers = field;
  return parse_number<u32>(take_word(numbers));
}

bool status_lists_signal(i32 tid, std::string_view key, int signal) {
  return (parse_hex(status_field(tid, key)).value_or(0) >> (signal - 1) & 1) != 0;
}

char status_letter(i32 tid) { return status_field(tid, "State")[0]; }

std::string user_name(u32 uid) {
  const passwd* entry = getpwuid(uid);
  return entry != nullptr ? entry->pw_name : std::to_string(uid);
}

}  // namespace hotline::capture
