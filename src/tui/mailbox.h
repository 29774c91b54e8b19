#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "base/file.h"

namespace hotline::tui {

// Carries work from any thread to the screen's. It is shared, so a sender may outlive the screen.
class Mailbox {
 public:
  using Task = std::function<void()>;

  Mailbox();

  void post(Task task);
  std::vector<Task> take();

  // Readable while there are tasks.
  int descriptor() const { return wake_.get(); }

 private:
  Descriptor wake_;
  std::mutex mutex_;
  std::vector<Task> tasks_;
};

}  // namespace hotline::tui
