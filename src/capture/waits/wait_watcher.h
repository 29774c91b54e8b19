#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/notices.h"
#include "capture/waits/futex_owners.h"
#include "capture/waits/look_schedule.h"
#include "capture/waits/socket_names.h"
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
// Where a thread waits for a known other, that one is sighted too, in the role of its holder.
//
// Reading a stack may itself block, so this has a thread of its own.
class WaitWatcher {
 public:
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
  struct Watched {
    // Opening takes longer than reading, so these stay open while there are few.
    Descriptor call_file;
    Descriptor turns_file;
    u64 last_look = 0;
    std::string text;  // It changes whenever the thread has run or woken.
    u32 repeats = 0;
    bool waits_for_holder = false;
  };

  struct Look {
    records::ThreadId thread;
    u64 start = 0;
    u64 interval = 0;
    std::optional<SystemCall> call;
    bool is_blocked = false;
  };

  void run(const std::stop_token& stop);
  std::string read_file_of(i32 tid, std::string_view name, Descriptor& kept);
  void look_at(records::ThreadId thread);
  void look_at_holder(records::ThreadId holder, const Look& waiter, records::Wait wait);
  Bytes copy_stack(const Look& look);
  void tell(const Look& look, const records::StateNote& note, Bytes stack, u64 end);
  void note_refusal(i32 tid);

  const records::Event& event_;
  std::chrono::milliseconds mean_pause_;
  records::Decoder decoder_;
  Notices& notices_;

  std::mutex mutex_;
  std::condition_variable_any sleeper_;
  LookSchedule schedule_;
  ByteBuffer sightings_;
  std::vector<i32> exited_;

  // These are its own thread's.
  FlatMap<i32, Watched> watched_;
  size_t open_files_ = 0;
  FutexOwners owners_;
  SocketNames sockets_;
  u64 last_sighting_ = 0;
  ByteBuffer stack_;

  std::jthread thread_;
};

}  // namespace hotline::capture
