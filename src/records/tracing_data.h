#pragma once

#include <string_view>
#include <vector>

#include "base/bytes.h"

namespace hotline::records {

struct TracepointFormat {
  std::string_view system;
  std::string_view name;
  u64 id = 0;             // The `config` of its event.
  std::string_view text;  // The kernel's `format` file.
};

// RunDescription::tracing_data, taken apart. It points into those bytes.
struct TracingData {
  bool big_endian = false;
  u8 long_size = sizeof(u64);
  std::vector<TracepointFormat> formats;
  std::string_view printk_formats;

  // Keeps what comes before any damage.
  explicit TracingData(Bytes bytes);

  const TracepointFormat* find(u64 id) const;
};

}  // namespace hotline::records
