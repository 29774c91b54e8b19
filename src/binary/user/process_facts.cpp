#include "binary/user/process_facts.h"

#include <ctime>

#include <fmt/format.h>
#include <unistd.h>

#include "base/file.h"
#include "base/string_tools.h"

namespace hotline::binary {
namespace {

constexpr i64 nanoseconds_per_second = 1'000'000'000;

// The last number on a line of /proc/PID/status.
template <typename Number>
std::optional<Number> last_of_field(std::string_view status, std::string_view field) {
  while (!status.empty()) {
    const std::string_view line = take_line(status);
    if (line.starts_with(field)) return parse_number<Number>(split(line, '\t').back());
  }
  return std::nullopt;
}

i64 start_time_from(std::string_view stat) {
  constexpr size_t start_time_after_name = 19;
  const std::vector<std::string_view> fields = split(stat.substr(stat.rfind(')') + 1), ' ');
  if (fields.size() <= start_time_after_name) return 0;
  const i64 ticks = parse_number<i64>(fields[start_time_after_name]).value_or(0);
  const auto now_by = [](clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return time.tv_sec * nanoseconds_per_second + time.tv_nsec;
  };
  // The clocks are read in the order that errs on the early side, as the rounding to ticks does.
  const i64 time_of_day = now_by(CLOCK_REALTIME);
  return time_of_day - now_by(CLOCK_BOOTTIME) +
         ticks * (nanoseconds_per_second / sysconf(_SC_CLK_TCK));
}

}  // namespace

std::optional<ProcessFacts> ProcessFacts::of(i32 pid) {
  const Lookup<std::string> status = read_file(fmt::format("/proc/{}/status", pid));
  const Lookup<std::string> stat = read_file(fmt::format("/proc/{}/stat", pid));
  // The last of its user ids is the one that owns the files that it makes.
  const std::optional<u32> user = status ? last_of_field<u32>(*status, "Uid:") : std::nullopt;
  if (!user || !stat) return std::nullopt;
  return ProcessFacts{last_of_field<i32>(*status, "NSpid:").value_or(pid), *user,
                      start_time_from(*stat)};
}

bool still_maps(i32 pid, ProcessAddress address) {
  const Lookup<std::string> maps = read_file(fmt::format("/proc/{}/maps", pid));
  for (std::string_view text = maps ? *maps : std::string_view(); !text.empty();) {
    std::string_view line = take_line(text);
    const std::vector<std::string_view> bounds = split(take_word(line), '-');
    if (bounds.size() == 2 && parse_hex(bounds[0]) <= address.value &&
        address.value < parse_hex(bounds[1])) {
      return true;
    }
  }
  return false;
}

}  // namespace hotline::binary
