#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "records/sample_record.h"

namespace hotline::ingest {

// The kernel may put off walking the user stack until the thread leaves the kernel. Samples wait
// here for the record that completes them.
class DeferredSamples {
 public:
  // What the sample waits for, if anything.
  static std::optional<u64> cookie_of(const records::SampleRecord& sample);

  void hold(records::Record record, i32 tid, u64 cookie);

  // Each removes copies of records and returns them, oldest first.
  std::vector<ByteBuffer> take(i32 tid, u64 cookie);
  std::vector<ByteBuffer> take_thread(i32 tid);
  std::vector<ByteBuffer> take_excess();
  std::vector<ByteBuffer> take_all();

 private:
  struct Held {
    i32 tid;
    u64 cookie;
    ByteBuffer record;
  };

  template <typename Predicate>
  std::vector<ByteBuffer> take_if(Predicate wanted);

  std::deque<Held> held_;
};

}  // namespace hotline::ingest
