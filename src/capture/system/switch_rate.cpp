#include "capture/system/switch_rate.h"

#include <fmt/format.h>

#include "base/file.h"
#include "base/string_tools.h"

namespace hotline::capture {
namespace {

constexpr std::chrono::milliseconds look{100};
constexpr u64 short_timeslice_nanoseconds = 50'000;
// A thread that is nearly idle has short timeslices too, and loses nothing by them.
constexpr u64 least_nanoseconds_in_a_look = 5'000'000;

}  // namespace

SwitchRate::Running SwitchRate::running_of(u32 thread) {
  const Lookup<std::string> text = read_file(fmt::format("/proc/{}/schedstat", thread));
  if (!text) return {};
  std::string_view lines = *text;
  std::string_view words = take_line(lines);
  const auto take_number = [&] { return parse_number<u64>(take_word(words)).value_or(0); };
  const u64 nanoseconds = take_number();
  take_number();  // The time spent waiting for a CPU.
  return {nanoseconds, take_number()};
}

bool SwitchRate::is_high(u32 sampled_thread) {
  if (Clock::now() < next_look_) return false;
  next_look_ = Clock::now() + look;
  const Running now = running_of(thread_);
  const bool is_short = now.nanoseconds >= before_.nanoseconds + least_nanoseconds_in_a_look &&
                        now.nanoseconds - before_.nanoseconds <
                            (now.timeslices - before_.timeslices) * short_timeslice_nanoseconds;
  high_looks_ = is_short ? high_looks_ + 1 : 0;
  thread_ = sampled_thread;
  before_ = running_of(thread_);
  return high_looks_ >= 2;
}

}  // namespace hotline::capture
