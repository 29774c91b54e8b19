#include "tui/background.h"

#include <chrono>
#include <exception>
#include <thread>

#include <sys/resource.h>

#include "base/error.h"
#include "profile/snapshot.h"
#include "tui/application.h"

namespace hotline::tui {

// Only the screen's thread touches this. A job's thread has nothing but the job and the mailbox.
class Background::Queue : public std::enable_shared_from_this<Queue> {
 public:
  explicit Queue(Application& application) : application_(application) {}

  bool busy() const { return awaited_ || waiting_; }

  void submit(Job job) {
    waiting_ = std::move(job);
    // Only a result that may come at once is worth holding the screen back for.
    if (last_duration_ < quick_job) application_.job_started_ = true;
    start_next();
    tell_if_busy();
  }

  void cancel() {
    waiting_ = nullptr;
    last_duration_ = {};
    ++generation_;
    awaited_ = false;
    tell_if_busy();
  }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::milliseconds quick_job{30};
  // Cancelled jobs run to their end, and a held key must not pile them up.
  static constexpr int most_threads = 3;

  static Delivery outcome_of(const Job& job) {
    try {
      return job();
    } catch (const Error& error) {
      return [error] { throw Error(error); };
    } catch (const std::exception& error) {
      return [cause = std::string(error.what())] { throw Error(cause); };
    }
  }

  // Then analysis could take every core, for ever, from the threads that take in the samples.
  bool sampling_is_heavy() const {
    constexpr double heavy_rate = 100'000;
    const auto snapshot = application_.latest<profile::Snapshot>();
    return snapshot &&
           static_cast<double>(snapshot->recent.samples) > heavy_rate * snapshot->recent_seconds;
  }

  void start_next() {
    if (!waiting_ || awaited_ || threads_ >= most_threads) return;
    std::thread([job = std::exchange(waiting_, nullptr), mailbox = application_.mailbox_,
                 queue = weak_from_this(), generation = generation_,
                 gives_way = sampling_is_heavy()] {
      // On Linux, it is the thread's own.
      if (gives_way) setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 10);
      const Clock::time_point start = Clock::now();
      Delivery delivery = outcome_of(job);
      mailbox->post(
          [delivery = std::move(delivery), queue, generation, took = Clock::now() - start] {
            if (const auto alive = queue.lock()) alive->finish(delivery, generation, took);
          });
    }).detach();
    ++threads_;
    awaited_ = true;
  }

  void finish(const Delivery& delivery, u64 generation, Clock::duration took) {
    const bool wanted = generation == generation_;
    --threads_;
    if (wanted) {
      last_duration_ = took;
      awaited_ = false;
    }
    start_next();
    tell_if_busy();
    if (wanted) delivery();
  }

  // A job that waits for cancelled ones to end is work under way too.
  void tell_if_busy() {
    if (std::exchange(told_busy_, busy()) != busy()) application_.awaited_jobs_ += busy() ? 1 : -1;
  }

  Application& application_;
  Job waiting_;
  u64 generation_ = 0;
  Clock::duration last_duration_{};
  int threads_ = 0;
  bool awaited_ = false;
  bool told_busy_ = false;
};

Background::Background(Application& application) : queue_(std::make_shared<Queue>(application)) {}

Background::~Background() { cancel(); }

void Background::cancel() { queue_->cancel(); }

bool Background::busy() const { return queue_->busy(); }

void Background::discard(std::shared_ptr<const void> result) {
  std::thread([result = std::move(result)] {}).detach();
}

void Background::submit(Job job) { queue_->submit(std::move(job)); }

}  // namespace hotline::tui
