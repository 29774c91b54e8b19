#include "tui/background.h"

#include <chrono>
#include <exception>
#include <thread>

#include "base/error.h"
#include "base/parallel.h"

namespace hotline::tui {

// Only the screen's thread touches this. A job's thread has nothing but the job and the mailbox.
class Background::Queue : public std::enable_shared_from_this<Queue> {
 public:
  Queue(EventLoop& loop, Pace pace) : loop_(loop), pace_(pace) {}

  bool busy() const { return awaited_ || waiting_; }

  void submit(Job job) {
    waiting_ = std::move(job);
    // Only a result that may come at once is worth holding the screen back for.
    if (last_duration_ < quick_job) loop_.job_started_ = true;
    start_next();
    tell_if_busy();
  }

  void cancel() {
    waiting_ = nullptr;
    last_duration_ = {};
    ++generation_;
    awaited_ = is_resting_ = false;
    tell_if_busy();
  }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::milliseconds quick_job{30};
  static constexpr std::chrono::seconds longest_rest{2};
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

  void start_next() {
    if (!waiting_ || awaited_ || is_resting_ || threads_ >= most_threads) return;
    is_resting_ = pace_ == Pace::resting && loop_.is_sampling_heavy();
    auto run_job = [job = std::exchange(waiting_, nullptr), mailbox = loop_.mailbox_,
                    queue = weak_from_this(), generation = generation_,
                    rests = is_resting_]() mutable {
      const Clock::time_point start = Clock::now();
      Delivery delivery = outcome_of(std::exchange(job, nullptr));
      const Clock::duration took = Clock::now() - start;
      mailbox->post([delivery = std::move(delivery), queue, generation, took] {
        if (const auto alive = queue.lock()) alive->finish(delivery, generation, took);
      });
      if (!rests) return;
      std::this_thread::sleep_for(std::min<Clock::duration>(2 * took, longest_rest));
      mailbox->post([queue, generation] {
        if (const auto alive = queue.lock()) alive->end_rest(generation);
      });
    };
    run_detached(std::move(run_job), loop_.is_sampling_heavy() ? 10 : 0);
    ++threads_;
    awaited_ = true;
  }

  void end_rest(u64 generation) {
    if (generation == generation_) is_resting_ = false;
    start_next();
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
    if (std::exchange(told_busy_, busy()) != busy()) loop_.awaited_jobs_ += busy() ? 1 : -1;
  }

  EventLoop& loop_;
  Pace pace_;
  Job waiting_;
  u64 generation_ = 0;
  Clock::duration last_duration_{};
  int threads_ = 0;
  bool awaited_ = false;
  bool is_resting_ = false;  // Or the awaited job is going to.
  bool told_busy_ = false;
};

Background::Background(EventLoop& loop, Pace pace) : queue_(std::make_shared<Queue>(loop, pace)) {}

Background::~Background() { cancel(); }

void Background::cancel() { queue_->cancel(); }

bool Background::busy() const { return queue_->busy(); }

void Background::submit(Job job) { queue_->submit(std::move(job)); }

}  // namespace hotline::tui
