#include "perfdata/header_text.h"

#include <algorithm>
#include <array>

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.h"
#include "base/local_time.h"
#include "base/printable.h"
#include "perfdata/attribute_text.h"
#include "perfdata/features.h"

namespace hotline::perfdata {
namespace {

constexpr u64 second_in_nanoseconds = 1'000'000'000;

std::string seconds_to_microsecond(u64 time) {
  return fmt::format("{}.{:06}", time / second_in_nanoseconds, time % second_in_nanoseconds / 1000);
}

std::string_view clock_name(u32 id) {
  constexpr std::array names{"realtime", "monotonic", "", "", "monotonic_raw", "", "", "boottime"};
  return id < names.size() && *names[id] != '\0' ? names[id] : "unknown";
}

class HeaderPrinter {
 public:
  HeaderPrinter(const FileHeader& header, const records::RunDescription& run)
      : header_(header), run_(run) {}

  std::string text() && {
    line("========");
    print_layout();
    print_machine();
    print_events();
    print_topology();
    print_groups();
    print_sample_times();
    for (const auto& [feature, bytes] : header_.features) print_stored(feature, bytes);
    print_missing_features();
    line("========");
    return text_ + "#\n";
  }

 private:
  template <typename... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    text_ += "# " + printable(fmt::format(format, std::forward<Values>(values)...)) + '\n';
  }

  void line_if_known(std::string_view label, const std::string& value) {
    if (!value.empty()) line("{} : {}", label, value);
  }

  void print_layout() {
    line("captured on    : {:%a %b %e %T %Y}", local_time(header_.modified));
    line("header version : 1");
    line("data offset    : {}", header_.data.offset);
    line("data size      : {}", header_.data.size);
    line("feat offset    : {}", header_.data.end());
  }

  void print_machine() {
    line_if_known("hostname", run_.hostname);
    line_if_known("os release", run_.os_release);
    line_if_known("perf version", run_.recorder_version);
    line_if_known("arch", run_.machine);
    if (run_.cpus_available != 0) {
      line("nrcpus online : {}", run_.cpus_online);
      line("nrcpus avail : {}", run_.cpus_available);
    }
    line_if_known("cpudesc", run_.cpu_description);
    line_if_known("cpuid", run_.cpu_id);
    if (run_.total_memory_kb != 0) line("total memory : {} kB", run_.total_memory_kb);
    if (!run_.command_line.empty()) line("cmdline : {} ", fmt::join(run_.command_line, " "));
  }

  void print_events() {
    for (const records::Event& event : run_.events) {
      const std::string ids =
          event.ids.empty() ? "" : fmt::format(", id = {{ {} }}", fmt::join(event.ids, ", "));
      line("event : name = {}, {}, {}", event.name, ids, attribute_text(event));
    }
  }

  void print_topology() {
    for (const records::NumaNode& node : run_.numa_nodes) {
      line("node{} meminfo  : total = {} kB, free = {} kB", node.number, node.total_memory_kb,
           node.free_memory_kb);
      line("node{} cpu list : {}", node.number, node.cpus);
    }
    if (header_.features.contains(Feature::branch_stack)) {
      line("contains samples with branch stack");
    }
    std::vector<std::string> pmus;
    for (const auto& [type, name] : run_.pmus) pmus.push_back(fmt::format("{} = {}", name, type));
    if (!pmus.empty()) line("pmu mappings: {}", fmt::join(pmus, ", "));
  }

  void print_groups() {
    for (size_t leader = 0; leader < run_.events.size(); ++leader) {
      std::vector<std::string_view> members;
      for (size_t member = leader;
           member < run_.events.size() && run_.events[member].group_leader == leader; ++member) {
        members.push_back(run_.events[member].name);
      }
      if (members.size() < 2) continue;
      line("group: {}{{{}}}", run_.events[leader].group_name, fmt::join(members, ","));
    }
  }

  void print_sample_times() {
    if (!run_.first_sample_time || !run_.last_sample_time) return;
    line("time of first sample : {}", seconds_to_microsecond(*run_.first_sample_time));
    line("time of last sample : {}", seconds_to_microsecond(*run_.last_sample_time));
    line("sample duration : {:10.3f} ms", (*run_.last_sample_time - *run_.first_sample_time) / 1e6);
  }

  // The features that only this text has a use for.
  void print_stored(Feature feature, Bytes bytes) try {
    FieldReader fields(bytes, header_.swapped);
    switch (feature) {
      case Feature::auxtrace:
        return line("contains AUX area data (e.g. instruction trace)");
      case Feature::clock_resolution:
        return line("clockid frequency: {} MHz", 1000 / std::max<u64>(fields.number<u64>(), 1));
      case Feature::folder_format:
        return line("directory data version : {}", fields.number<u64>());
      case Feature::compressed:
        return print_compression(fields);
      case Feature::cpu_pmu_capabilities:
        return line("cpu pmu capabilities: {}", capabilities(fields));
      case Feature::clock_data:
        return print_clock();
      case Feature::pmu_capabilities:
        for (u32 count = fields.count(); count > 0; --count) {
          const std::string list = capabilities(fields);
          line("{} pmu capabilities: {}", fields.text(), list);
        }
        return;
      default:
        return;
    }
  } catch (const Malformed&) {
    line("{} is damaged", name_of(feature));
  }

  static std::string capabilities(FieldReader& fields) {
    std::string list;
    for (u32 count = fields.count(); count > 0; --count) {
      list += fields.text() + "=";
      list += fields.text() + (count > 1 ? ", " : "");
    }
    return list;
  }

  void print_compression(FieldReader& fields) {
    fields.skip(2 * sizeof(u32));  // The version, and the method: there is only one.
    const auto level = fields.number<u32>();
    line("compressed : Zstd, level = {}, ratio = {}", level, fields.number<u32>());
  }

  void print_clock() {
    if (!run_.clock_reference) return;
    const auto [id, time_of_day, clock_time] = *run_.clock_reference;
    line("clockid: {} ({})", clock_name(id), id);
    line("reference time: {:%F %T}.{:06} = {} (TOD) = {}.{:09} ({})",
         local_time(static_cast<std::time_t>(time_of_day / second_in_nanoseconds)),
         time_of_day % second_in_nanoseconds / 1000, seconds_to_microsecond(time_of_day),
         clock_time / second_in_nanoseconds, clock_time % second_in_nanoseconds, clock_name(id));
  }

  void print_missing_features() {
    if (header_.pipe_format) return;
    std::string names;
    for (u32 number = 1; !name_of(Feature{number}).empty(); ++number) {
      if (header_.features.contains(Feature{number})) continue;
      names += fmt::format("{} ", name_of(Feature{number}));
    }
    line("missing features: {}", names);
  }

  const FileHeader& header_;
  const records::RunDescription& run_;
  std::string text_;
};

}  // namespace

std::string header_text(const FileHeader& header, const records::RunDescription& run) {
  return HeaderPrinter(header, run).text();
}

}  // namespace hotline::perfdata
