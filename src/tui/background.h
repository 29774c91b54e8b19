#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "tui/mailbox.h"

namespace hotline::tui {

// The thread that takes the keys, as other threads and background jobs see it. The terminal
// interface and the plain views each have one.
class EventLoop {
 public:
  virtual ~EventLoop() = default;

  // Any thread: runs `task` on the loop's thread.
  void post(std::function<void()> task) { mailbox_->post(std::move(task)); }
  // The same, in place of a task on `topic` that has yet to run.
  void post_latest(std::type_index topic, std::function<void()> task) {
    mailbox_->post_latest(topic, std::move(task));
  }

  // Some Background has yet to deliver.
  bool is_working() const { return awaited_jobs_ > 0; }

 protected:
  friend class Background;

  // Analysis could then take every core, for ever, from the threads that take in the samples.
  virtual bool is_sampling_heavy() const = 0;

  std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
  int awaited_jobs_ = 0;
  bool job_started_ = false;
};

// Computes off the screen's thread, so that no key waits for analysis or DWARF. Make it a member
// of the view:
//
//   work_.run([snapshot, query = query_] { return analyse(*snapshot, query); },
//             [this](Result result) { result_ = std::move(result); });
//
// Nothing ever waits for `compute`, not even quitting, so it must own all that it uses: capture
// by value, and never `this`. `deliver` runs on the screen's thread, and not at all once this
// object is gone. If `compute` throws, the status line says why.
class Background {
 public:
  // While sampling is heavy, a `resting` one waits after each job for twice as long as that took,
  // unless there is a new question. The lists of a large machine would otherwise take a whole core.
  enum class Pace { prompt, resting };

  explicit Background(EventLoop& loop, Pace pace = Pace::prompt);
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background();

  // For newer data: starts when the running job has delivered, and replaces any that is waiting.
  template <typename Compute, typename Deliver>
  void run(Compute compute, Deliver deliver) {
    submit([compute = std::move(compute), deliver = std::move(deliver)]() mutable -> Delivery {
      auto result = std::make_shared<decltype(compute())>(compute());
      return [deliver = std::move(deliver), result] { deliver(std::move(*result)); };
    });
  }

  // For a new question: no earlier job will deliver, and the next need not wait for them.
  void cancel();

  // A result is still to come.
  bool busy() const;

 private:
  using Delivery = std::function<void()>;
  using Job = std::function<Delivery()>;
  class Queue;

  void submit(Job job);

  std::shared_ptr<Queue> queue_;
};

}  // namespace hotline::tui
