#pragma once

#include <vector>

#include "base/notices.h"
#include "perfdata/file_header.h"
#include "perfdata/input_file.h"
#include "records/event.h"

namespace hotline::perfdata {

// Reaches as far as the input does.
constexpr u64 open_ended = u64{1} << 62;

// What can be known before any record is read.
struct RecordingStart {
  FileHeader header;
  std::vector<records::Event> events;
  Section records;
  // The features are missing, or a pipe has none: the first records may stand in for them.
  bool described_by_records = false;
};

// If `files` are an archive, they become the recording in that. Throws Error if they are no
// recording, and Malformed if its header is beyond use.
RecordingStart read_start(std::vector<InputFile>& files, Notices& notices);

}  // namespace hotline::perfdata
