#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "base/integers.h"
#include "base/notices.h"
#include "push/server.h"

namespace hotline::push {

// Sends requests in order on a thread of its own, and tries again until the server takes them. When
// too many wait, the oldest are dropped, and counted.
class Outbox {
 public:
  struct Request {
    std::string body;
    u64 samples = 0;
  };
  struct Tally {
    u64 requests = 0;
    u64 samples = 0;
  };
  struct Totals {
    Tally sent;
    Tally dropped;
    std::string last_problem;
  };

  static constexpr size_t most_requests = 60;
  static constexpr size_t most_bytes = 16 << 20;

  // `announce` hears when the server starts to fail and when it recovers, on the sending thread.
  // `server` must outlive it.
  Outbox(Server& server, std::function<void(const Notice&)> announce);
  Outbox(const Outbox&) = delete;
  Outbox& operator=(const Outbox&) = delete;
  ~Outbox() { finish({}); }

  // Any thread. It never waits for the server.
  void add(Request request);

  // Goes on sending for at most about so long, and drops the rest.
  Totals finish(std::chrono::milliseconds patience);

 private:
  using Clock = std::chrono::steady_clock;

  void send_all();
  void note(const Server::Answer& answer);
  void drop_excess();
  bool is_out_of_time() const { return deadline_ && Clock::now() >= *deadline_; }

  Server& server_;
  std::function<void(const Notice&)> announce_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Request> waiting_;
  size_t waiting_bytes_ = 0;
  std::optional<Clock::time_point> deadline_;
  Totals totals_;
  bool is_failing_ = false;
  std::thread sender_;
};

}  // namespace hotline::push
