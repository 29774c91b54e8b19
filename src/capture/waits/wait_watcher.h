#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/notices.h"
#include "capture/waits/look_schedule.h"
#include "records/decoder.h"
#include "records/record_source.h"

namespace hotline::capture {

// Looks at threads through /proc, at random times, without waking or stopping them.
//
// Each look becomes a sample of the event that event() declares, called a sighting. Its raw field
// is a records::StateNote, which says `runnable` of a thread that is on a CPU too. A blocked
// thread's has its stack. The period is the time since the thread's last look, and the weight is
// how long this one took: it is true only if the thread did not get a CPU meanwhile.
//
// Reading a stack may itself block, so this has a thread of its own.
class WaitWatcher {
 public:
  // Throws Error.
  static records::Event event(const records::Event& timer);

  // `run` has that event last. Both must outlive it.
  WaitWatcher(const records::RunDescription& run, Notices& notices);

  // Learns from the run's records which threads there are.
  void follow(records::Batch batch);
  // Any thread.
  void watch(records::ThreadId thread);
  // Moves the sightings since the last call to the end of `records`.
  void collect(ByteBuffer& records);

 private:
  struct LastLook {
    u64 time = 0;
    std::string text;
    u32 repeats = 0;
  };

  void run(const std::stop_token& stop);
  void look_at(records::ThreadId thread);
  bool is_worth_telling(records::ThreadId thread, LastLook& last, std::string text);
  void note_refusal(i32 tid);

  const records::Event& event_;
  records::Decoder decoder_;
  Notices& notices_;

  std::mutex mutex_;
  std::condition_variable_any sleeper_;
  LookSchedule schedule_;
  ByteBuffer sightings_;

  // These three are its own thread's.
  FlatMap<i32, LastLook> last_looks_;
  u64 last_sighting_ = 0;
  ByteBuffer stack_;

  std::jthread thread_;
};

}  // namespace hotline::capture
