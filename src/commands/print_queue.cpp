#include "commands/print_queue.h"

#include "commands/console.h"

namespace hotline::commands {

void PrintQueue::add(std::string_view text) {
  constexpr size_t most_waiting = 512 << 10;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return waiting_.size() < most_waiting || failure_; });
  if (failure_) std::rethrow_exception(failure_);
  waiting_ += text;
  changed_.notify_all();
}

void PrintQueue::finish() {
  writer_ = {};
  if (failure_) std::rethrow_exception(failure_);
}

void PrintQueue::write_until(const std::stop_token& stop) {
  std::string text;
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !waiting_.empty(); })) {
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
