#include "tui/mailbox.h"

#include <cerrno>
#include <utility>

#include <sys/eventfd.h>

#include "base/error.h"

namespace hotline::tui {

Mailbox::Mailbox() : wake_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!wake_) throw Error("cannot start the terminal interface: " + errno_text(errno));
}

void Mailbox::post(Task task) {
  const std::lock_guard lock(mutex_);
  tasks_.emplace_back(std::nullopt, std::move(task));
  eventfd_write(wake_.get(), 1);
}

void Mailbox::post_latest(std::type_index topic, Task task) {
  const std::lock_guard lock(mutex_);
  std::erase_if(tasks_, [&](const auto& waiting) { return waiting.first == topic; });
  tasks_.emplace_back(topic, std::move(task));
  eventfd_write(wake_.get(), 1);
}

std::vector<Mailbox::Task> Mailbox::take() {
  const std::lock_guard lock(mutex_);
  eventfd_t posted = 0;
  eventfd_read(wake_.get(), &posted);
  std::vector<Task> tasks;
  for (auto& [topic, task] : std::exchange(tasks_, {})) tasks.push_back(std::move(task));
  return tasks;
}

}  // namespace hotline::tui
