#include "perfdata/field_reader.h"

#include <fmt/format.h>

#include "base/error.h"
#include "perfdata/format.h"

namespace hotline::perfdata {

u32 FieldReader::count() {
  const auto entries = number<u32>();
  if (entries > limits::list_entries) {
    throw Malformed(
        fmt::format("a list has {} entries, and the limit is {}", entries, limits::list_entries));
  }
  return entries;
}

}  // namespace hotline::perfdata
