#pragma once

#include <functional>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::test {

// As scripts/install-runtimes names it: "3.14t".
std::string conda_python(const std::string& version);
std::string python_script(const std::string& name);
// The number of the one line of that script that ends in the comment.
int line_marked(const std::string& script, const std::string& comment);

// The stacks of a recording as `script` prints them, outermost first. Python's frames have their
// lines: "<module>:30;pack:12;deflate".
class PythonProfile {
 public:
  explicit PythonProfile(const std::string& recording, const Arguments& options = {});

  // The percentage of the weight in stacks with a match for this regular expression.
  double share(const std::string& pattern) const;
  double share(const std::function<bool(const std::string&)>& is_wanted) const;

 private:
  std::vector<std::pair<std::string, double>> stacks_;
};

// Records a script into "perf.data" in `folder`, with no options but these.
Outcome record_python(const TempDir& folder, const Arguments& options, const Arguments& command,
                      bool unprivileged = false);

}  // namespace hotline::test
