#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/monotonic_time.h"
#include "session/messages.h"

namespace hotline::session {

// When a file is closed and the next begun. A request does so too.
struct Rotation {
  std::optional<u64> period;  // In nanoseconds.
  std::optional<u64> size;
};

// What a recording needs of whoever runs it.
struct RecordingControls {
  std::function<u64()> now = monotonic_time;  // By the clock of the samples.
  // Whether the user has asked for a file since the last call.
  std::function<bool()> take_request = [] { return false; };
  std::function<void()> stop = [] {};
  std::function<void(const std::string&)> announce = [](const std::string& news) { tell(news); };
};

struct RecordingOptions {
  std::string path;  // "-" is standard output. Empty is no recording.
  int compression_level = 0;
  bool skip_cache = false;  // Keep no copies of the sampled binaries.
  // What becomes of a stack copy, and of the registers beside it, once it has been unwound.
  bool keep_stacks = false;
  bool keep_registers = false;

  bool is_dated = false;             // A finished file gains the time in its name.
  std::optional<size_t> most_files;  // Of those with dates. The oldest are removed.
  std::optional<Rotation> rotation;
  // Of all files together, at which the run stops. For a flight recorder, of its window.
  std::optional<u64> most_bytes;
  std::optional<u64> window;  // In nanoseconds. With this, it is a flight recorder.
  RecordingControls controls;

  bool makes_many_files() const { return rotation || window; }
};

}  // namespace hotline::session
