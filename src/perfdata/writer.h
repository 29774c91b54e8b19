#pragma once

#include <memory>
#include <span>
#include <string>

#include "perfdata/file_header.h"
#include "perfdata/output_file.h"
#include "records/decoder.h"
#include "records/run_description.h"

namespace hotline::perfdata {

class Compressor;

struct WriterOptions {
  int compression_level = 0;  // For zstd, 1 to 22. Zero is no compression.
  // The caller says when the run has begun, through output(). Otherwise it has already.
  bool waits_for_run = false;
};

// Writes a recording that perf 6.1 reads.
//
// A file is whole after every end_round(), so that it survives its recorder. Until finish(), its
// data starts with the description of the run, in the records that a pipe would carry. finish()
// appends the usual feature sections, and moves the start of the data past those records:
//
//   while recording:  header  attributes  [ description  records ]
//   finished:         header  attributes    (unused)   [ records ]  features
//
// Any call throws Error if it cannot write. What was written before stays readable.
class Writer {
 public:
  // The path "-" is standard output. That, a FIFO or a device gets the pipe format. A new file
  // has mode 0600, and one that is in its way becomes PATH.old. Each event needs its ids.
  Writer(const std::string& path, records::RunDescription run, WriterOptions options = {});
  ~Writer();

  void write(records::Record record);
  // Whole records, end to end, as an Encoder makes them.
  void write(Bytes records);

  // Says that no older record will follow, and hands everything to the kernel. Call it after
  // each batch; with nothing new it does nothing.
  void end_round();

  // Adds `build_ids` to those of the description. For a pipe they come too late, and are dropped.
  void finish(std::span<const records::RecordedBuildId> build_ids = {});

  bool is_pipe() const { return output_.is_pipe(); }
  u64 bytes_written() const { return output_.size(); }
  // With the records that wait to be written, unless those have yet to be compressed.
  u64 expected_size() const { return output_.size() + (compressor_ ? 0 : pending_.size()); }
  OutputFile& output() { return output_; }

 private:
  FeatureBytes features() const;
  void start_file();
  void start_pipe();
  void note_sample_time(records::Record record);
  void flush(bool ends_round);
  void commit_data();
  void append_features();
  void write_header();

  records::RunDescription run_;
  records::Decoder decoder_;
  std::unique_ptr<Compressor> compressor_;
  OutputFile output_;

  StoredHeader header_;
  u64 first_record_offset_ = 0;
  ByteBuffer pending_;
  ByteBuffer compressed_;
  bool round_is_open_ = false;
  u64 record_bytes_ = 0;
};

}  // namespace hotline::perfdata
