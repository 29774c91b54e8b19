#pragma once

#include <string>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/programs.h"
#include "support/requirements.h"

namespace hotline::test::names {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// The percentages of the rows of a report that match a regular expression, added up.
double share_of(const std::string& report, const std::string& pattern);

// A folder to record and report in, which is also the home that holds the cache.
class NamesTest : public testing::Test {
 protected:
  // Both return standard output, and throw on failure.
  std::string shell(const std::string& script) const {
    return output_of({"sh", "-ec", script}, here);
  }
  std::string report(const Arguments& arguments = {}) const;
  static Arguments record() {
    return {hotline_program(), "record", "-q", "-e", "cpu-clock:u", "-F", "1000"};
  }

  // tests/programs/names/work.c, with its busy function called `name`.
  static std::string work(const std::string& name, const Arguments& flags = {});

  const TempDir folder;
  RunOptions here{.folder = folder.path(), .environment = {"HOME=" + folder.path()}};
};

}  // namespace hotline::test::names
