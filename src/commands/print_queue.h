#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

namespace hotline::commands {

// Prints on a thread of its own: the kernel takes as long to store bulk text as it takes to make.
// What print() throws comes out of the next call.
class PrintQueue {
 public:
  // Waits while much is unwritten.
  void add(std::string_view text);
  // Waits until all is written. So does the destructor, which drops a failure.
  void finish();

 private:
  void write_until(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::string waiting_;
  std::exception_ptr failure_;
  std::jthread writer_{[this](const std::stop_token& stop) { write_until(stop); }};
};

}  // namespace hotline::commands
