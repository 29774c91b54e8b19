#pragma once

#include <atomic>
#include <mutex>
#include <optional>

namespace hotline {

// A value that the first thread to need it computes, while any others wait.
template <typename T>
class Lazy {
 public:
  template <typename Compute>
  const T& get(const Compute& compute) const {
    if (const T* value = peek()) return *value;
    const std::lock_guard lock(mutex_);
    if (!value_) {
      value_.emplace(compute());
      ready_.store(true, std::memory_order_release);
    }
    return *value_;
  }

  // The value if it is there already. Never waits.
  const T* peek() const { return ready_.load(std::memory_order_acquire) ? &*value_ : nullptr; }

 private:
  mutable std::mutex mutex_;
  mutable std::atomic<bool> ready_ = false;
  mutable std::optional<T> value_;
};

}  // namespace hotline
