#pragma once

#include <vector>

#include "session/input.h"

namespace hotline::session {

struct RecordedBuild {
  records::RecordedBuildId build;
  bool is_by_content = false;  // The file has no build id, and this is a digest of it.
  bool is_sampled = false;
};

// Every build that the recording lists or maps, once each. It reads all the records.
std::vector<RecordedBuild> builds_in(Input& input);

}  // namespace hotline::session
