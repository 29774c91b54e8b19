#pragma once

#include <map>
#include <string>
#include <string_view>

#include "process/thread.h"

namespace hotline::push {

// By name. The values are printable, and never empty.
using Labels = std::map<std::string, std::string>;

// Adds the user's "NAME=VALUE". Throws Error.
void add_label(Labels& labels, std::string_view text);

// The path in the text of /proc/PID/cgroup. Empty if it has none.
std::string_view cgroup_in(std::string_view text);

// Those of a live process's series: `chosen`, and service_name, host, process and cgroup where the
// user has not set them.
Labels labels_of_process(const process::Thread& thread, const std::string& host, Labels chosen);

}  // namespace hotline::push
