#include "records/tracing_data.h"

#include <algorithm>

#include "base/byte_cursor.h"
#include "base/error.h"
#include "base/string_tools.h"

namespace hotline::records {
namespace {

// The data names its own byte order, whatever that of the recording is.
class TracingDataParser {
 public:
  TracingDataParser(Bytes bytes, TracingData& result) : cursor_(bytes), result_(result) {}

  void parse() {
    constexpr std::string_view magic = "\027\010\104tracing";
    if (text_of(cursor_.take(magic.size())) != magic) return;
    cursor_.read_c_string();  // The version.
    result_.big_endian = cursor_.read<u8>() != 0;
    result_.long_size = cursor_.read<u8>();
    number(4);  // The page size.
    for (int header = 0; header < 2; ++header) {
      cursor_.read_c_string();
      sized_text(8);
    }
    read_formats("ftrace");
    for (u64 systems = number(4); systems > 0; --systems) read_formats(cursor_.read_c_string());
    sized_text(4);  // Kernel symbols, which perf leaves empty.
    result_.printk_formats = sized_text(4);
  }

 private:
  u64 number(size_t size) {
    const Bytes bytes = cursor_.take(size);
    u64 value = 0;
    for (size_t index = 0; index < size; ++index) {
      value = value << 8 | bytes[result_.big_endian ? index : size - 1 - index];
    }
    return value;
  }

  std::string_view sized_text(size_t size_bytes) {
    return text_of(cursor_.take(number(size_bytes)));
  }

  // Each starts "name: sched_switch\nID: 316\n".
  void read_formats(std::string_view system) {
    for (u64 count = number(4); count > 0; --count) {
      const std::string_view text = sized_text(8);
      std::string_view rest = text;
      std::string_view name = take_line(rest);
      std::string_view id = take_line(rest);
      if (take_word(name) != "name:" || take_word(id) != "ID:") continue;
      if (const auto config = parse_number<u64>(id)) {
        result_.formats.push_back({system, name, *config, text});
      }
    }
  }

  ByteCursor cursor_;
  TracingData& result_;
};

}  // namespace

TracingData::TracingData(Bytes bytes) {
  try {
    TracingDataParser(bytes, *this).parse();
  } catch (const Malformed&) {
    printk_formats = {};
  }
  std::ranges::stable_sort(formats, {}, &TracepointFormat::id);
}

const TracepointFormat* TracingData::find(u64 id) const {
  const auto found = std::ranges::lower_bound(formats, id, {}, &TracepointFormat::id);
  return found != formats.end() && found->id == id ? &*found : nullptr;
}

}  // namespace hotline::records
