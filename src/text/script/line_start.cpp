#include "text/script/line_start.h"

#include <array>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include "base/local_time.h"
#include "base/printable.h"

namespace hotline::text {
namespace {

constexpr u64 script_second = 1'000'000'000;
constexpr size_t cached_script_threads = 512;

}  // namespace

void ScriptLineStart::print(const records::SampleRecord& sample, const process::ThreadLabel& thread,
                            u64 shown_time, ScriptOutput& output) {
  recent_threads_.resize(cached_script_threads);
  ThreadText& cached = recent_threads_[thread.serial % cached_script_threads];
  if (cached.serial != thread.serial) cached = {thread.serial, thread_text(sample, thread.comm)};
  output.put(cached.text);
  if (fields_.has(ScriptField::cpu)) {
    output.put('[');
    sample.cpu < 0 ? output.put("-01") : output.decimal(sample.cpu, 3, '0');
    output.put("] ");
  }
  if (fields_.has(ScriptField::misc)) {
    constexpr std::array letters{' ', 'K', 'U', 'H', 'G', 'g'};  // By CpuMode.
    output.put(letters[static_cast<size_t>(sample.mode)]);
    output.put("     ");
  }
  if (fields_.has(ScriptField::tod)) print_time_of_day(sample.time, output);
  if (fields_.has(ScriptField::time)) {
    output.decimal(shown_time / script_second, 5);
    print_fraction(shown_time, output);
    output.put(": ");
  }
}

std::string ScriptLineStart::thread_text(const records::SampleRecord& sample,
                                         std::string_view comm) const {
  std::string text;
  if (fields_.has(ScriptField::comm)) {
    text = fmt::format("{:>{}} ", printable(comm), aligned_ ? 16 : 1);
  }
  const bool pid = fields_.has(ScriptField::pid);
  const bool tid = fields_.has(ScriptField::tid);
  if (pid && tid) return text + fmt::format("{:5}/{:<5} ", sample.pid, sample.tid);
  return pid || tid ? text + fmt::format("{:5} ", pid ? sample.pid : sample.tid) : text;
}

void ScriptLineStart::print_time_of_day(u64 time, ScriptOutput& output) const {
  const u64 time_of_day = clock_->time_of_day + (time - clock_->clock_time);
  const auto seconds = static_cast<std::time_t>(time_of_day / script_second);
  output.put(fmt::format("{:%F %T}", local_time(seconds)));
  print_fraction(time_of_day, output);
  output.put(' ');
}

void ScriptLineStart::print_fraction(u64 time, ScriptOutput& output) const {
  const u32 fraction = time % script_second;
  output.put('.');
  output.decimal(nanoseconds_ ? fraction : fraction / 1000, nanoseconds_ ? 9 : 6, '0');
}

}  // namespace hotline::text
