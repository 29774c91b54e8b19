#include "perfdata/reading.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <future>
#include <sstream>

#include <unistd.h>

#include "base/error.h"

namespace hotline::perfdata {

size_t Contents::count(records::RecordType type) const {
  return std::ranges::count(
      records, type, [](const ByteBuffer& bytes) { return records::Record(bytes.data()).type(); });
}

Contents read_all(const std::string& path, ReaderOptions options) {
  Notices notices;
  options.force = true;
  Reader reader(path, notices, options);
  Contents contents{reader.description()};
  while (const std::optional<records::Batch> batch = reader.next_batch()) {
    for (const records::Record record : *batch) {
      contents.records.emplace_back(record.bytes().begin(), record.bytes().end());
    }
  }
  for (const Notice& notice : notices.list()) contents.notices += notice.text + "\n";
  return contents;
}

std::string refusal_of(const std::string& path) {
  try {
    read_all(path);
    return "opened";
  } catch (const Error& error) {
    return error.message();
  }
}

std::string bytes_in(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string through_pipe(const std::function<void(const std::string&)>& write) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw Error("no pipe");
  const Descriptor reading_end(ends[0]);
  auto received = std::async(std::launch::async, [&] {
    std::string bytes;
    std::array<char, 4096> piece{};
    for (ssize_t size = 0; (size = read(reading_end.get(), piece.data(), piece.size())) > 0;) {
      bytes.append(piece.data(), size);
    }
    return bytes;
  });
  {
    const Descriptor writing_end(ends[1]);
    write("/proc/self/fd/" + std::to_string(writing_end.get()));
  }
  return received.get();
}

test::RecordingBuilder small_recording(int samples) {
  test::RecordingBuilder recording;
  recording.add_event("cycles:my-name");
  recording.add_thread(100, 100, "worker");
  recording.map(100, 0x400000, 0x1000000, "/opt/app");
  for (int sample = 0; sample < samples; ++sample) recording.add({.ip = 0x400000U + sample});
  return recording;
}

std::string stored_record(u32 type, std::string_view body) {
  const u16 size = records::Record::header_size + body.size();
  return stored(perf_event_header{type, 0, size}) + std::string(body);
}

}  // namespace hotline::perfdata
