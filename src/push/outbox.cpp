#include "push/outbox.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/units.h"
#include "base/unsignalled_thread.h"

namespace hotline::push {
namespace {

using Verdict = Server::Answer::Verdict;

constexpr std::chrono::milliseconds first_retry_pause{500};
constexpr std::chrono::milliseconds longest_retry_pause{30'000};

void count_in(Outbox::Tally& tally, const Outbox::Request& request) {
  ++tally.requests;
  tally.samples += request.samples;
}

}  // namespace

Outbox::Outbox(Server& server, std::function<void(const Notice&)> announce)
    : server_(server),
      announce_(std::move(announce)),
      sender_(thread_without_signals<std::thread>([this] { send_all(); })) {}

void Outbox::add(Request request) {
  const std::lock_guard lock(mutex_);
  waiting_bytes_ += request.body.size();
  waiting_.push_back(std::move(request));
  drop_excess();
  changed_.notify_one();
}

void Outbox::drop_excess() {
  for (; waiting_.size() > most_requests || (waiting_bytes_ > most_bytes && waiting_.size() > 1);
       waiting_.pop_front()) {
    waiting_bytes_ -= waiting_.front().body.size();
    count_in(totals_.dropped, waiting_.front());
  }
}

void Outbox::send_all() {
  std::chrono::milliseconds pause = first_retry_pause;
  const auto should_give_up = [this] {
    const std::lock_guard lock(mutex_);
    return is_out_of_time();
  };
  for (std::unique_lock lock(mutex_);;) {
    changed_.wait(lock, [this] { return !waiting_.empty() || deadline_; });
    if (waiting_.empty() || is_out_of_time()) return;
    Request request = std::move(waiting_.front());
    waiting_.pop_front();
    waiting_bytes_ -= request.body.size();
    const bool is_last_try = deadline_.has_value();
    lock.unlock();
    const Server::Answer answer = server_.push(request.body, should_give_up);
    note(answer);
    lock.lock();

    if (answer.verdict != Verdict::try_again) {
      count_in(answer.verdict == Verdict::accepted ? totals_.sent : totals_.dropped, request);
      pause = first_retry_pause;
      continue;
    }
    waiting_bytes_ += request.body.size();
    waiting_.push_front(std::move(request));
    drop_excess();
    if (is_last_try) return;
    changed_.wait_for(lock, pause, [this] { return deadline_.has_value(); });
    pause = std::min(2 * pause, longest_retry_pause);
  }
}

// Standard error may block, so the lock is not held while the user is told.
void Outbox::note(const Server::Answer& answer) {
  const bool has_failed = answer.verdict != Verdict::accepted;
  std::unique_lock lock(mutex_);
  if (has_failed) totals_.last_problem = answer.problem;
  const u64 dropped = totals_.dropped.requests;
  // The totals speak for the end.
  if (std::exchange(is_failing_, has_failed) == has_failed || deadline_) return;
  lock.unlock();
  announce_(has_failed
                ? Notice{Severity::warning, fmt::format("cannot push to {}: {}; sampling goes on",
                                                        server_.url(), answer.problem)}
                : Notice{Severity::note, fmt::format("pushing to {} again; {} dropped so far",
                                                     server_.url(), counted(dropped, "profile"))});
}

Outbox::Totals Outbox::finish(std::chrono::milliseconds patience) {
  {
    const std::lock_guard lock(mutex_);
    deadline_ = Clock::now() + patience;
  }
  changed_.notify_one();
  if (sender_.joinable()) sender_.join();
  for (const Request& request : std::exchange(waiting_, {})) count_in(totals_.dropped, request);
  return totals_;
}

}  // namespace hotline::push
