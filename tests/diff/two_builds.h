#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "support/recording_builder.h"
#include "support/subprocess.h"

namespace hotline::test::diff {

// Made-up recordings, with stacks, of a program before and after an edit. The edit adds lines above
// everything and within `parse`, and the new program and its source have other names. A sample is a
// millisecond:
//
//   function  line, old and new  samples, old and new  caller
//   parse     4 → 6              600 → 100             main
//   parse     5 → 8              100 → 100             main
//   render    8 → 11             296 → 304             main
//   retired   10                   4 → 0               main
//   cache          13              0 → 96              render
class TwoBuilds {
 public:
  TwoBuilds();

  const std::string& old_data() const { return old_; }
  const std::string& new_data() const { return new_; }
  const TempDir& folder() const { return folder_; }

  Arguments command(const Arguments& options = {}) const;
  nlohmann::json json(const Arguments& options = {}) const;

 private:
  TempDir folder_;
  std::string old_;
  std::string new_;
};

}  // namespace hotline::test::diff
