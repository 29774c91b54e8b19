#pragma once

#include <deque>

#include "records/decoder.h"
#include "records/record_source.h"

namespace hotline::capture {

// As records::CommRecord has them. Empty if the process has gone, or is by now not called `name`.
std::string arguments_of(i32 pid, std::string_view name);

// The kernel's record of an exec has only the program's name. This adds its arguments.
class ProgramArguments {
 public:
  // `events` must outlive it.
  explicit ProgramArguments(std::span<const records::Event> events)
      : tracking_(events.front()), decoder_(events) {}

  // The result is valid until the next call.
  records::Batch add_to(records::Batch batch);
  // The last batch had an exec. More are likely, and a short program's arguments go with it.
  bool has_met_exec() const { return !rewritten_.empty(); }

 private:
  const records::Event& tracking_;
  records::Decoder decoder_;
  std::deque<ByteBuffer> rewritten_;
  std::vector<records::Record> batch_;
};

}  // namespace hotline::capture
