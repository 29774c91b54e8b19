#pragma once

#include <atomic>
#include <optional>

#include "base/notices.h"
#include "perfdata/compression.h"
#include "perfdata/framer.h"
#include "perfdata/input_file.h"

namespace hotline::perfdata {

// What the streams of one recording share.
struct StreamContext {
  Notices& notices;
  bool swapped = false;
  ChunkPool pool;
  std::atomic<u64> bytes_read = 0;
};

// The records of one file, in the order in which they are stored. A compressed record is followed
// by those inside it. Hardware traces are skipped.
class RecordStream {
 public:
  RecordStream(const InputFile& file, Section records, StreamContext& context);

  // Empty after the last. Damage is the end too, and leaves a notice.
  Block next();

 private:
  Block next_expanded();
  Block next_stored();
  bool read_more();
  void handle_tool_record(Block& block);
  void take_payload(u64 size, ByteBuffer* kept);
  void check_ending() const;
  void warn(const std::string& text) const;

  const InputFile& file_;
  StreamContext& context_;
  u64 position_;
  u64 end_;
  bool ended_ = false;
  Framer stored_;

  std::optional<Decompressor> decompressor_;
  std::shared_ptr<const void> compressed_owner_;  // Set while its record is being expanded.
  Framer expanded_;
};

}  // namespace hotline::perfdata
