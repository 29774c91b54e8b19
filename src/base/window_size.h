#pragma once

#include <cstddef>
#include <optional>

#include <sys/ioctl.h>

namespace hotline {

struct WindowSize {
  size_t columns = 80;
  size_t rows = 24;
};

// Nullopt unless it is a terminal that knows its size. A serial line does not.
inline std::optional<WindowSize> window_size_of(int descriptor) {
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_row == 0 || size.ws_col == 0) return {};
  return WindowSize{size.ws_col, size.ws_row};
}

}  // namespace hotline
