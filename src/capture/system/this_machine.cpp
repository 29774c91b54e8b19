#include "capture/system/this_machine.h"

#include <array>
#include <chrono>
#include <sstream>

#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/monotonic_time.h"
#include "base/string_tools.h"
#include "base/version.h"
#include "capture/events/pmu.h"
#include "capture/system/system_files.h"

namespace hotline::capture {
namespace {

u64 kilobytes_in(std::string_view meminfo, std::string_view key) {
  std::string_view value = field_of(meminfo, key);
  return parse_number<u64>(take_word(value)).value_or(0);
}

// Only the first CPU is read: on a large machine the whole file takes long to make.
void describe_cpu(records::RunDescription& run) {
  const Lookup<Descriptor> file = open_regular_file("/proc/cpuinfo");
  std::array<u8, 1024> start{};
  const std::string_view info = text_of(Bytes(start).first(file ? read_at(*file, 0, start) : 0));
  run.cpu_description = field_of(info, "model name");
  const std::string_view vendor = field_of(info, "vendor_id");
  run.cpu_id = vendor.empty()
                   ? read_value("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1")
                   : fmt::format("{},{},{},{}", vendor, field_of(info, "cpu family"),
                                 field_of(info, "model"), field_of(info, "stepping"));
}

std::vector<records::NumaNode> find_numa_nodes() {
  std::vector<records::NumaNode> nodes;
  const auto online = parse_cpu_list(read_value("/sys/devices/system/node/online"));
  for (const u32 number : online.value_or(std::vector<u32>())) {
    const std::string folder = fmt::format("/sys/devices/system/node/node{}", number);
    const std::string memory = read_value(folder + "/meminfo");
    nodes.push_back(
        {.number = number,
         .total_memory_kb = kilobytes_in(memory, fmt::format("Node {} MemTotal", number)),
         .free_memory_kb = kilobytes_in(memory, fmt::format("Node {} MemFree", number)),
         .cpus = read_value(folder + "/cpulist")});
  }
  return nodes;
}

std::vector<std::string> own_command_line() {
  std::vector<std::string> words;
  std::istringstream line(read_value("/proc/self/cmdline"));
  for (std::string word; std::getline(line, word, '\0');) words.push_back(word);
  return words;
}

records::ClockReference read_both_clocks() {
  const u64 now = monotonic_time();
  return {CLOCK_MONOTONIC, time_of_day_at(now), now};
}

}  // namespace

records::RunDescription describe_this_machine() {
  utsname system{};
  uname(&system);
  records::RunDescription run{
      .live = true,
      .machine = system.machine,
      .hostname = system.nodename,
      .os_release = system.release,
      .recorder_version = fmt::format("hotline {}", version()),
      .cpus_online = static_cast<u32>(sysconf(_SC_NPROCESSORS_ONLN)),
      .cpus_available = static_cast<u32>(sysconf(_SC_NPROCESSORS_CONF)),
      .total_memory_kb = kilobytes_in(read_value("/proc/meminfo"), "MemTotal"),
      .command_line = own_command_line(),
      .numa_nodes = find_numa_nodes(),
      .clock_reference = read_both_clocks()};
  describe_cpu(run);
  for (const Pmu& pmu : find_pmus()) run.pmus.push_back({pmu.type, pmu.name});
  return run;
}

}  // namespace hotline::capture
