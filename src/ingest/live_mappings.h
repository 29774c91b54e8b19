#pragma once

#include <span>
#include <vector>

#include "process/machine.h"
#include "records/decoder.h"

namespace hotline::ingest {

// Applies the mapping records of a live run, and adds to them what can be found out only while the
// process runs, so that a recording names its samples as the live run does:
//
//   a file with no build id     gets a digest of its content;
//   JIT code                    gets the start of its process, which its map must not predate;
//   a copy of a file's code     is followed by a mapping of that file.
class LiveMappings {
 public:
  // All must outlive it.
  LiveMappings(const records::RunDescription& run, const records::Decoder& decoder,
               process::Machine& machine, const binary::ModuleTable& modules)
      : run_(run), decoder_(decoder), machine_(machine), modules_(modules) {}

  // Returns the records that take its place, valid until the next call. Throws Malformed.
  std::span<const records::SideBand> apply(const records::SideBand& record);

 private:
  std::vector<records::MmapRecord> originals_of(const records::MmapRecord& mapping);
  void encode(const std::vector<records::MmapRecord>& mappings, const records::SampleId& id);

  const records::RunDescription& run_;
  const records::Decoder& decoder_;
  process::Machine& machine_;
  const binary::ModuleTable& modules_;
  ByteBuffer bytes_;
  std::vector<records::SideBand> records_;
};

}  // namespace hotline::ingest
