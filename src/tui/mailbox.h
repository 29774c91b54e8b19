#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <typeindex>
#include <utility>
#include <vector>

#include "base/file.h"

namespace hotline::tui {

// Carries work from any thread to the screen's. It is shared, so a sender may outlive the screen.
class Mailbox {
 public:
  using Task = std::function<void()>;

  Mailbox();

  void post(Task task);
  // Takes the place of a task on the same topic that still waits. A screen that is stuck on a
  // write, after Ctrl-S or on a dead line, then holds up one snapshot and not one for each refresh.
  void post_latest(std::type_index topic, Task task);
  std::vector<Task> take();

  // Readable while there are tasks.
  int descriptor() const { return wake_.get(); }

 private:
  Descriptor wake_;
  std::mutex mutex_;
  std::vector<std::pair<std::optional<std::type_index>, Task>> tasks_;
};

}  // namespace hotline::tui
