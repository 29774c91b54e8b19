#pragma once

#include <span>

#include "base/flat_map.h"
#include "records/event.h"
#include "records/record.h"

namespace hotline::capture {

// A reader gives up on an id that the recording's header does not declare. So the records of an
// event that is opened after the start borrow an id of the event that it copies.
class DeclaredIds {
 public:
  void add(const records::Event& late, const records::Event& declared) {
    if (!declared.has(PERF_SAMPLE_IDENTIFIER)) return;
    for (const u64 id : late.ids) borrowed_[id] = declared.ids.empty() ? 0 : declared.ids.front();
  }

  // `bytes` are whole records. The id is a sample's first word, and any other record's last.
  void exchange_in(std::span<u8> bytes) const {
    if (borrowed_.empty()) return;
    for (size_t next = 0; next < bytes.size();) {
      const records::Record record(&bytes[next]);
      const bool is_sample = record.type() == records::RecordType::sample;
      u8* id =
          &bytes[next + (is_sample ? records::Record::header_size : record.size() - sizeof(u64))];
      if (const auto found = borrowed_.find(load<u64>(id)); found != borrowed_.end()) {
        std::memcpy(id, &found->second, sizeof(u64));
      }
      next += record.size();
    }
  }

 private:
  FlatMap<u64, u64> borrowed_;
};

}  // namespace hotline::capture
