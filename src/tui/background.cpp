#include "tui/background.h"

#include <exception>
#include <thread>

#include "base/error.h"
#include "tui/application.h"

namespace hotline::tui {

// Only the screen's thread touches this. A job's thread has nothing but the job and the mailbox.
class Background::Queue : public std::enable_shared_from_this<Queue> {
 public:
  explicit Queue(Application& application) : application_(application) {}

  bool busy() const { return awaited_ || waiting_; }

  void submit(Job job) {
    waiting_ = std::move(job);
    start_next();
  }

  void cancel() {
    waiting_ = nullptr;
    ++generation_;
    stop_awaiting();
  }

 private:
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
    if (!waiting_ || awaited_ || threads_ >= most_threads) return;
    std::thread([job = std::exchange(waiting_, nullptr), mailbox = application_.mailbox_,
                 queue = weak_from_this(), generation = generation_] {
      mailbox->post([delivery = outcome_of(job), queue, generation] {
        if (const auto alive = queue.lock()) alive->finish(delivery, generation);
      });
    }).detach();
    ++threads_;
    awaited_ = true;
    ++application_.awaited_jobs_;
    application_.job_started_ = true;
  }

  void finish(const Delivery& delivery, u64 generation) {
    const bool wanted = generation == generation_;
    --threads_;
    if (wanted) stop_awaiting();
    start_next();
    if (wanted) delivery();
  }

  void stop_awaiting() {
    if (std::exchange(awaited_, false)) --application_.awaited_jobs_;
  }

  Application& application_;
  Job waiting_;
  u64 generation_ = 0;
  int threads_ = 0;
  bool awaited_ = false;
};

Background::Background(Application& application) : queue_(std::make_shared<Queue>(application)) {}

Background::~Background() { cancel(); }

void Background::cancel() { queue_->cancel(); }

bool Background::busy() const { return queue_->busy(); }

void Background::submit(Job job) { queue_->submit(std::move(job)); }

}  // namespace hotline::tui
