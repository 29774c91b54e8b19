#include "faults/record_census.h"

#include "perfdata/reader.h"
#include "records/decoder.h"
#include "records/side_band.h"

namespace hotline::test::faults {

RecordCensus take_census(const std::string& recording) {
  using records::RecordType;
  Notices notices;
  perfdata::Reader reader(recording, notices);
  const records::Decoder decoder(reader.description().events);
  RecordCensus census;
  while (const std::optional<records::Batch> batch = reader.next_batch()) {
    for (const records::Record record : *batch) {
      if (record.type() == RecordType::lost) {
        census.lost += records::decode_lost(record).count;
      } else if (record.type() == RecordType::sample || decoder.decode_sample_id(record).pid > 0) {
        ++census.from_kernel;
      } else if (record.type() == RecordType::exit) {
        ++census.added_exits;
      }
    }
  }
  return census;
}

}  // namespace hotline::test::faults
