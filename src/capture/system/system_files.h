#pragma once

// Small readings from /proc and /sys. What cannot be read is empty, since processes come and go,
// and every kernel lacks some file.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/integers.h"

namespace hotline::capture {

// A short file's text, without the blanks around it.
std::string read_value(const std::string& path);

// The names in a folder, sorted.
std::vector<std::string> names_in(const std::string& folder);

// /proc/sys/kernel/NAME.
std::optional<i64> kernel_setting(std::string_view name);

std::vector<u32> online_cpus();

// Where a file system of this type is mounted, with `option` if that is given.
std::string mount_point_of(std::string_view type, std::string_view option = {});

std::vector<i32> all_processes();
// A process, and then its descendants.
std::vector<i32> process_tree(i32 pid);
// The descendants of `pids` that are not among them, apart from hotline and what it has started.
std::vector<i32> descendants_of(const std::vector<i32>& pids);
std::vector<i32> threads_of(i32 pid);
std::string thread_name(i32 pid, i32 tid);
// The first number in a line of /proc/TID/status: "Tgid", "Uid".
std::optional<u32> status_number(i32 tid, std::string_view key);
// Whether a mask of signals there has this one: "SigIgn", "ShdPnd".
bool status_lists_signal(i32 tid, std::string_view key, int signal);
// Its state, as ps shows it: 'R', 'T', 'Z'. Zero if it has gone.
char status_letter(i32 tid);

// The number itself, for a user with no name.
std::string user_name(u32 uid);

}  // namespace hotline::capture
