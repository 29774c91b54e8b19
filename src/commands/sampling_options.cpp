#include "commands/sampling_options.h"

#include <algorithm>

#include <fmt/format.h>
#include <unistd.h>

#include "base/units.h"
#include "capture/rings/mapped_ring.h"
#include "capture/system/system_files.h"

namespace hotline::commands {
namespace {

Options::Handler id_list_into(std::vector<i32>& ids) {
  return [&ids](std::string_view list) {
    const std::vector<std::string_view> words = split(list, ',');
    if (words.empty()) throw Error("the list is empty", "check that the process is running");
    for (const std::string_view word : words) {
      const std::optional<i32> id = parse_number<i32>(word);
      if (!id || *id <= 0) {
        throw Error(fmt::format("'{}' is not an id", word), "give numbers, with commas between");
      }
      ids.push_back(*id);
    }
  };
}

u64 parse_sampling_frequency(std::string_view text) {
  if (text == "max") {
    return capture::kernel_setting("perf_event_max_sample_rate")
        .value_or(capture::Request::default_frequency);
  }
  const std::optional<u64> frequency = parse_number<u64>(text);
  if (!frequency) throw Error(fmt::format("'{}' is neither a whole number nor max", text));
  return *frequency;
}

// A number of pages, or of bytes with a unit: "128", "512K".
size_t parse_ring_size(std::string_view text) {
  constexpr size_t largest = size_t{1} << 30;
  const u64 size = parse_byte_size(text, capture::page_size());
  if (size <= largest) return size;
  throw Error(fmt::format("'{}' is no size for a ring", text),
              "give a number of pages, or a size from 4K to 1G");
}

// "500", "-1", or ranges such as "10-20,30-40", in milliseconds.
void parse_delay(std::string_view text, capture::Gating& gating) {
  gating.starts_closed = text != "0";
  gating.changes.clear();
  if (text == "0" || text == "-1") return;
  const auto refuse = [&] {
    throw Error(fmt::format("'{}' is no delay", text),
                "give milliseconds, ascending ranges of them such as 10-20,30-40, or -1");
  };
  const std::vector<std::string_view> ranges = split(text, ',');
  for (const std::string_view range : ranges) {
    const std::vector<std::string_view> ends = split(range, '-');
    const bool has_dash = range.find('-') != range.npos;
    if (ends.size() != (has_dash || ranges.size() > 1 ? 2 : 1)) refuse();
    for (const std::string_view end : ends) {
      const std::optional<u32> milliseconds = parse_number<u32>(end);
      if (!milliseconds) refuse();
      gating.changes.push_back(*milliseconds * one_millisecond);
    }
  }
  if (gating.changes.empty() || !std::ranges::is_sorted(gating.changes)) refuse();
}

void add_filter(capture::Request& request, std::string_view filter) {
  if (request.events.empty())
    throw Error("there is no event before it", "put it after -e TRACEPOINT");
  std::string& whole = request.filters[request.events.size() - 1];
  whole = whole.empty() ? std::string(filter) : fmt::format("({}) && ({})", whole, filter);
}

int parse_realtime_priority(std::string_view text) {
  const std::optional<int> priority = parse_number<int>(text);
  if (!priority || *priority < 0 || *priority > 99) {
    throw Error(fmt::format("'{}' is no real-time priority", text), "give one from 1 to 99");
  }
  return *priority;
}

void add_rate_options(Options& options, capture::Request& request, std::string_view usual_rate) {
  options.value(
      "-F,--freq", "HZ",
      [&](std::string_view text) { request.frequency = parse_sampling_frequency(text); },
      fmt::format("Samples a second on each CPU, or max (default about {})", usual_rate));
  options.number("-c,--count", "EVENTS", request.period, "One sample in so many; overrides -F");
  options.value(
      "-m,--mmap-pages", "SIZE",
      [&](std::string_view text) { request.ring_bytes = parse_ring_size(text); },
      "Each CPU's ring buffer, in pages or with a unit: 4M");
  options.value(
      "-r,--realtime", "PRIORITY",
      [&](std::string_view text) {
        const int priority = parse_realtime_priority(text);
        request.realtime_priority = priority == 0 ? std::nullopt : std::optional(priority);
      },
      "Read the rings at this SCHED_FIFO priority");
}

}  // namespace

void declare_target_options(Options& options, capture::Request& request,
                            std::string_view user_option) {
  capture::Target& target = request.target;
  options.section("Target");
  options.operands_are_a_command();
  options.value("-p,--pid", "PIDS", id_list_into(target.pids), "These processes");
  options.flag("--tree", target.tree, "With -p: the children that they have already, too");
  options.value("-t,--tid", "TIDS", id_list_into(target.tids), "These threads");
  options.text(user_option, "USER", target.user, "The processes of this user");
  options.flag("-a,--all-cpus", target.whole_system, "The whole system (the default)");
  options.value(
      "-C,--cpu", "CPUS",
      [&](std::string_view list) {
        const std::optional<std::vector<u32>> cpus = parse_cpu_list(list);
        if (!cpus || cpus->empty()) {
          throw Error(fmt::format("'{}' is not a list of CPUs", list), "write it like 0-3,8");
        }
        target.cpus = *cpus;
      },
      "Whatever runs on these CPUs: 0-3,8");
  options.text("-G,--cgroup", "NAME", target.cgroup, "The processes in this cgroup");
  options.flag("--inherit", target.inherit, "Follow new threads and children, unless --no-inherit");
}

void declare_event_options(Options& options, capture::Request& request) {
  options.section("Events");
  options.value(
      "-e,--event", "EVENTS", [&](std::string_view list) { request.events.emplace_back(list); },
      "What to sample (default cycles, or else cpu-clock); see `hotline list`");
  options.flag("--group", request.group, "Put all the events in one group");
  add_rate_options(options, request, std::to_string(capture::Request::default_frequency));
}

void declare_filter_option(Options& options, capture::Request& request) {
  options.value(
      "--filter", "FILTER", [&](std::string_view filter) { add_filter(request, filter); },
      "Of the tracepoints of the last -e, only those that match: 'prev_state != 0'");
  options.action(
      "--exclude-perf", [&] { add_filter(request, fmt::format("common_pid != {}", getpid())); },
      "");
}

void declare_gating_options(Options& options, capture::Gating& gating) {
  options.section("When");
  options.value(
      "-D,--delay", "MS", [&](std::string_view text) { parse_delay(text, gating); },
      "Begin after so many milliseconds, keep to ranges (10-20,30-40), or wait for --control (-1)");
  options.text("--control", "CHANNEL", gating.control,
               "Obey enable, disable and stop from fifo:COMMANDS[,ACKS] or fd:COMMANDS[,ACKS]");
}

void declare_rate_options(Options& options, capture::Request& request,
                          std::string_view usual_rate) {
  options.section("Sampling");
  add_rate_options(options, request, usual_rate);
}

}  // namespace hotline::commands
