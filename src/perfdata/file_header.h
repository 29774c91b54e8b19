#pragma once

#include <ctime>
#include <map>
#include <memory>

#include "archive/reader.h"
#include "base/bytes.h"
#include "perfdata/format.h"

namespace hotline::perfdata {

using FeatureBytes = std::map<Feature, ByteBuffer>;

// What a recording says about itself, as it was stored.
struct FileHeader {
  bool pipe_format = false;
  bool swapped = false;  // Its byte order is not this machine's.
  std::time_t modified = 0;
  Section data;
  // All that are present. Those that nothing here interprets have no bytes.
  FeatureBytes features;
  std::shared_ptr<const archive::Reader> archive;  // The one that it came in, or null.
};

}  // namespace hotline::perfdata
