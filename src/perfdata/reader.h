#pragma once

#include <memory>
#include <string>

#include "base/notices.h"
#include "perfdata/file_header.h"
#include "perfdata/input_file.h"
#include "records/record_source.h"

namespace hotline::perfdata {

struct ReaderOptions {
  // Read a file that belongs to neither this user nor root.
  bool force = false;
  // Without it, all records come, those of the recorder too, in the order in which they are stored.
  bool sorted = true;
};

struct ReadProgress {
  u64 bytes = 0;
  std::optional<u64> total_bytes;  // Not known for a pipe.
};

// A recording, from a perf.data file, a `perf record --threads` folder, a pipe or an archive. Its
// memory does not grow with the file. Damage ends the records early, with a notice.
class Reader final : public records::RecordSource {
 public:
  // The path "-" is standard input. Throws Error for what is not a recording, saying what it is.
  Reader(const std::string& path, Notices& notices, ReaderOptions options = {});
  ~Reader() override;

  const records::RunDescription& description() const override;
  std::optional<records::Batch> next_batch() override;

  const FileHeader& header() const;
  std::span<const InputFile> files() const;

  // Any thread.
  ReadProgress progress() const;

  // Starts again from the first record, which a pipe cannot.
  bool can_rewind() const;
  void rewind();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace hotline::perfdata
