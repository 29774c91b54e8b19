#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <tuple>

#include "records/encoder.h"

namespace hotline::capture {

// One line of /proc/PID/maps, without a pid. The path points into `line`.
std::optional<records::MmapRecord> parse_maps_line(std::string_view line);

// The kernel only reports what changes while it samples. This writes the records that it would
// have written for processes that were running before.
class ProcessSnapshot {
 public:
  // `id` goes after each record.
  ProcessSnapshot(records::Encoder& output, const records::SampleId& id, bool data_mappings)
      : output_(output), id_(id), data_mappings_(data_mappings) {}

  // Returns false if its mappings are hidden from this user.
  bool describe(i32 pid);

 private:
  using FileIdentity = std::tuple<u32, u32, u64>;

  void describe_mappings(i32 pid, i32 tid, std::string_view maps);
  BuildId build_id_of(i32 tid, const records::MmapRecord& mapping);

  records::Encoder& output_;
  records::SampleId id_;
  bool data_mappings_;
  std::map<FileIdentity, BuildId> build_ids_;
};

}  // namespace hotline::capture
