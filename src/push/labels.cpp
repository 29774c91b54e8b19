#include "push/labels.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "base/error.h"
#include "base/file.h"
#include "base/printable.h"
#include "base/string_tools.h"

namespace hotline::push {
namespace {

// Pyroscope's default limits.
constexpr size_t longest_label_name = 1024;
constexpr size_t longest_label_value = 2048;
constexpr size_t most_own_labels = 20;

std::string label_value(std::string_view raw) {
  // No letter takes more than four bytes.
  return std::string(clip_to_width(printable(raw), longest_label_value / 4));
}

// A process that has ended by now was most likely where its parent is.
std::string cgroup_of_process(i32 pid, i32 parent_pid) {
  for (const i32 candidate : {pid, parent_pid}) {
    const Lookup<std::string> text = read_file(fmt::format("/proc/{}/cgroup", candidate));
    if (text && !cgroup_in(*text).empty()) return std::string(cgroup_in(*text));
  }
  return "";
}

}  // namespace

void add_label(Labels& labels, std::string_view text) {
  const size_t equals = text.find('=');
  const std::string_view name = text.substr(0, equals);
  const auto is_allowed = [](u8 letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (equals == text.npos || equals == 0 || equals + 1 == text.size() ||
      name.size() > longest_label_name || !std::ranges::all_of(name, is_allowed) ||
      std::isdigit(u8(name.front())) != 0 || name.starts_with("__")) {
    throw Error(fmt::format("'{}' is no label", text),
                "write NAME=VALUE, with a name of letters, digits and underscores that starts with "
                "a letter");
  }
  labels[std::string(name)] = label_value(text.substr(equals + 1));
  if (labels.size() > most_own_labels)
    throw Error(fmt::format("there are more than {} labels", most_own_labels), "give fewer");
}

// Each line is "NUMBER:CONTROLLERS:PATH". Where both versions are mounted, only one may be in use.
std::string_view cgroup_in(std::string_view text) {
  std::string_view best;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    const size_t slash = line.find(":/");
    const bool is_wanted =
        line.starts_with("0::") || line.find(":name=systemd:") < slash || line.find("cpu") < slash;
    if (slash != line.npos && is_wanted && line.size() - slash - 1 > best.size())
      best = line.substr(slash + 1);
  }
  return best;
}

Labels labels_of_process(const process::Thread& thread, const std::string& host, Labels chosen) {
  constexpr std::string_view unit_suffix = ".service";
  const std::string& name = thread.process->name.empty() ? thread.label.comm : thread.process->name;
  const std::string cgroup = cgroup_of_process(thread.label.pid, thread.process->parent_pid);
  const std::string_view unit = base_name(cgroup);
  const auto suggest = [&](const char* label, std::string_view value) {
    if (!value.empty()) chosen.try_emplace(label, label_value(value));
  };
  if (unit.ends_with(unit_suffix))
    suggest("service_name", unit.substr(0, unit.size() - unit_suffix.size()));
  suggest("service_name", name);
  suggest("service_name", "unnamed");
  suggest("host", host);
  suggest("process", name);
  suggest("cgroup", cgroup);
  return chosen;
}

}  // namespace hotline::push
