#pragma once

#include <map>
#include <string>
#include <vector>

#include "records/decoder.h"
#include "records/record_source.h"

namespace hotline::perfdata {

// How many records of each type a recording has.
class RecordCounts {
 public:
  // `run` must outlive it.
  explicit RecordCounts(const records::RunDescription& run)
      : run_(run), decoder_(run.events), events_(run.events.size()) {}

  void add(records::Batch batch);

  // What perf's --stats prints.
  std::string text() const;

 private:
  struct EventCounts {
    u64 samples = 0;
    u64 lost_samples = 0;
  };

  void add_to_event(records::Record record);

  const records::RunDescription& run_;
  records::Decoder decoder_;
  records::SampleRecord sample_;
  u64 total_ = 0;
  u64 malformed_ = 0;
  std::map<records::RecordType, u64> types_;
  std::vector<EventCounts> events_;
};

}  // namespace hotline::perfdata
