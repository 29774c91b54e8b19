#pragma once

// The records that stand in for a header: in a pipe, and in a file that is still being written.

#include <map>
#include <string>

#include "perfdata/file_header.h"
#include "records/run_description.h"

namespace hotline::perfdata {

void append_attribute_records(ByteBuffer& output, const records::RunDescription& run);
void append_feature_records(ByteBuffer& output, const FeatureBytes& features,
                            const records::RunDescription& run);

// Gathers what such records say.
class DescriptionCollector {
 public:
  DescriptionCollector(FileHeader& header, records::RunDescription& run)
      : header_(header), run_(run) {}

  // Ignores all other records. `payload` is what follows the record. Throws Malformed.
  void add(records::Record record, Bytes payload);

  // Call it after the features have been applied, since these names take precedence.
  void apply_names() const;

 private:
  void add_event(Bytes body);
  void add_feature(Feature feature, Bytes bytes);

  FileHeader& header_;
  records::RunDescription& run_;
  std::map<u64, std::string> names_by_id_;
};

}  // namespace hotline::perfdata
