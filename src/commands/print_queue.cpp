#include "commands/print_queue.h"

#include "commands/console.h"

namespace hotline::commands {

namespace {

// A wake-up and a write are dear, so the writer waits a moment for this much.
constexpr size_t ample_text = 512 << 10;
constexpr std::chrono::milliseconds patience_for_text{10};

}  // namespace

void PrintQueue::add(std::string_view text) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return waiting_.size() < 2 * ample_text || failure_; });
  if (failure_) std::rethrow_exception(failure_);
  const bool was_empty = waiting_.empty();
  waiting_ += text;
  if (was_empty || waiting_.size() >= ample_text) changed_.notify_all();
}

void PrintQueue::finish() {
  writer_ = {};
  if (failure_) std::rethrow_exception(failure_);
}

void PrintQueue::write_until(const std::stop_token& stop) {
  std::string text;
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !waiting_.empty(); })) {
    changed_.wait_for(lock, stop, patience_for_text,
                      [this] { return waiting_.size() >= ample_text; });
    text.clear();
    text.swap(waiting_);
    changed_.notify_all();
    lock.unlock();
    try {
      print(text);
    } catch (...) {
      lock.lock();
      failure_ = std::current_exception();
      changed_.notify_all();
      return;
    }
    lock.lock();
  }
}

}  // namespace hotline::commands
