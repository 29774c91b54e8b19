#include "capture/events/tracepoints.h"

#include <bit>
#include <cerrno>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fnmatch.h>
#include <unistd.h>

#include "base/file.h"
#include "base/string_tools.h"
#include "capture/system/system_files.h"

namespace hotline::capture {
namespace {

template <typename Size>
void append_file(ByteBuffer& output, const std::string& path) {
  const Lookup<std::string> text = read_file(path);
  append(output, static_cast<Size>(text ? text->size() : 0));
  if (text) append_bytes(output, bytes_of(*text));
}

}  // namespace

std::string Tracepoints::system_folder() {
  std::string tracefs = mount_point_of("tracefs");
  if (!tracefs.empty()) return tracefs;
  const std::string debugfs = mount_point_of("debugfs");
  return debugfs.empty() ? debugfs : debugfs + "/tracing";
}

std::optional<Error> Tracepoints::why_unreadable() const {
  if (folder_.empty()) {
    return Error("tracepoints need tracefs, which is not mounted",
                 "run `sudo mount -t tracefs nodev /sys/kernel/tracing`");
  }
  if (access((folder_ + "/events/header_page").c_str(), R_OK) != 0) {
    return Error(fmt::format("cannot read the tracepoints in {}: {}", folder_, errno_text(errno)),
                 "run as root");
  }
  return std::nullopt;
}

std::vector<std::string> Tracepoints::names(const std::string& system,
                                            const std::string& event) const {
  std::vector<std::string> found;
  if (folder_.empty()) return found;
  for (const std::string& system_name : names_in(folder_ + "/events")) {
    if (fnmatch(system.c_str(), system_name.c_str(), 0) != 0) continue;
    const std::string system_path = fmt::format("{}/events/{}", folder_, system_name);
    for (const std::string& event_name : names_in(system_path)) {
      if (fnmatch(event.c_str(), event_name.c_str(), 0) == 0 &&
          access(fmt::format("{}/{}/id", system_path, event_name).c_str(), R_OK) == 0) {
        found.push_back(fmt::format("{}:{}", system_name, event_name));
      }
    }
  }
  return found;
}

EventSpec Tracepoints::spec_of(const std::string& name) const {
  std::string path = name;
  path[path.find(':')] = '/';
  const std::string id = read_value(fmt::format("{}/events/{}/id", folder_, path));
  EventSpec spec = event_spec(name, PERF_TYPE_TRACEPOINT, parse_number<u64>(id).value_or(0));
  spec.tracepoint = path;
  return spec;
}

// The layout is the start of a trace.dat file of version 6: see trace-cmd.dat.v6(5).
ByteBuffer Tracepoints::tracing_data(std::span<const EventSpec> events) const {
  std::map<std::string, std::set<std::string>> systems;
  for (const EventSpec& spec : events) {
    const std::string& path = spec.tracepoint;
    if (!path.empty()) systems[path.substr(0, path.find('/'))].insert(path);
  }
  ByteBuffer data;
  if (systems.empty()) return data;

  append_c_string(data, "\x17\x08\x44tracing0.6");
  append(data, u8{std::endian::native == std::endian::big});
  append(data, u8{sizeof(long)});
  append(data, static_cast<u32>(sysconf(_SC_PAGESIZE)));
  for (const char* header : {"header_page", "header_event"}) {
    append_c_string(data, header);
    append_file<u64>(data, fmt::format("{}/events/{}", folder_, header));
  }
  append(data, u32{0});  // The tracer's own formats.
  append(data, static_cast<u32>(systems.size()));
  for (const auto& [system, paths] : systems) {
    append_c_string(data, system);
    append(data, static_cast<u32>(paths.size()));
    for (const std::string& path : paths) {
      append_file<u64>(data, fmt::format("{}/events/{}/format", folder_, path));
    }
  }
  append(data, u32{0});  // Kernel symbols.
  append_file<u32>(data, folder_ + "/printk_formats");
  append(data, u64{0});  // Thread names.
  return data;
}

}  // namespace hotline::capture
