// Two unrelated objects, which the allocator put side by side.
// verdict: false
// fields: Session::packets

#include <atomic>

#include "harness.h"

struct APART Session {
  long id;
  std::atomic<long> packets;
};

Session* sessions[2] LINE;

static long work(int thread) {
  Session* session = sessions[thread];
  for (int i = 0; i < batch; ++i) session->packets.fetch_add(1);  // contended
  return batch;
}

int main(int argc, char** argv) {
  const auto line_of = [](const Session* session) {
    return reinterpret_cast<size_t>(session) / 64;
  };
  sessions[1] = new Session{};
  for (int tries = 0; tries < 100 && line_of(sessions[0]) != line_of(sessions[1]); ++tries) {
    sessions[0] = sessions[1];
    sessions[1] = new Session{};
  }
  return run_two_threads(argc, argv, work);
}
