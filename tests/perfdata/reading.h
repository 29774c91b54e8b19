#pragma once

#include <functional>
#include <string>
#include <vector>

#include "perfdata/reader.h"
#include "support/recording_builder.h"

namespace hotline::perfdata {

// All that a Reader gives.
struct Contents {
  records::RunDescription run;
  std::vector<ByteBuffer> records;
  std::string notices;  // One a line.

  size_t count(records::RecordType type) const;
  size_t samples() const { return count(records::RecordType::sample); }
};

Contents read_all(const std::string& path, ReaderOptions options = {});

// The message with which opening `path` fails, or "opened".
std::string refusal_of(const std::string& path);

std::string bytes_in(const std::string& path);

// What `write` sends into the pipe whose path it is given.
std::string through_pipe(const std::function<void(const std::string& path)>& write);

// One thread, "worker", with so many samples in /opt/app, each at its own address.
test::RecordingBuilder small_recording(int samples);

// A record with any content, as it is stored.
std::string stored_record(u32 type, std::string_view body);

template <typename T>
std::string stored(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

}  // namespace hotline::perfdata
