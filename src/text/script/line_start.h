#pragma once

#include <optional>
#include <string>
#include <vector>

#include "process/thread.h"
#include "records/sample_record.h"
#include "text/script/output.h"
#include "text/script/script_sink.h"

namespace hotline::text {

// Who and when, with which each sample starts: "python3  4242 [001]  1809.243451: ".
class ScriptLineStart {
 public:
  // `aligned` pads the thread's name, which perf does not do above a stack.
  ScriptLineStart(ScriptFields fields, bool aligned, bool nanoseconds,
                  std::optional<records::ClockReference> clock)
      : fields_(fields), aligned_(aligned), nanoseconds_(nanoseconds), clock_(clock) {}

  // `shown_time` may be relative.
  void print(const records::SampleRecord& sample, const process::ThreadLabel& thread,
             u64 shown_time, ScriptOutput& output);

 private:
  struct ThreadText {
    std::optional<u32> serial;
    std::string text;
  };

  std::string thread_text(const records::SampleRecord& sample, std::string_view comm) const;
  void print_time_of_day(u64 time, ScriptOutput& output) const;
  void print_fraction(u64 time, ScriptOutput& output) const;

  ScriptFields fields_;
  bool aligned_;
  bool nanoseconds_;
  std::optional<records::ClockReference> clock_;
  std::vector<ThreadText> recent_threads_;  // A cache, by the low bits of the serial.
};

}  // namespace hotline::text
