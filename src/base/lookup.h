#pragma once

#include <string>
#include <utility>
#include <variant>

namespace hotline {

// Why a look-up found nothing, as a phrase for the user.
struct Miss {
  std::string reason;
};

// A value, or the reason that there is none.
template <typename T>
class Lookup {
 public:
  Lookup(T value) : result_(std::move(value)) {}
  Lookup(Miss miss) : result_(std::move(miss)) {}

  explicit operator bool() const { return std::holds_alternative<T>(result_); }
  T& operator*() { return std::get<T>(result_); }
  const T& operator*() const { return std::get<T>(result_); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }

  const Miss& miss() const { return std::get<Miss>(result_); }

 private:
  std::variant<T, Miss> result_;
};

}  // namespace hotline
