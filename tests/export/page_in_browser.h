#pragma once

#include <string>

#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::test {

// Runs one file of web/tests/ on a page.
class PageInBrowser : public testing::Test {
 protected:
  void SetUp() override {
    NEEDS(program("chromium"));
    NEEDS(program("node"));
    NEEDS(file(source_path("web/node_modules/playwright-core")));
  }

  // The tests may run `hotline report` on `recording`.
  void check(const std::string& tests, const std::string& page, const std::string& recording = "") {
    const Outcome outcome =
        run({"node", source_path("web/tests/" + tests)},
            {.environment = {"PAGE=" + folder_.write("page.html", page),
                             "HOTLINE=" + hotline_program(), "RECORDING=" + recording},
             .timeout = std::chrono::seconds(240)});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  }

  TempDir folder_;
};

}  // namespace hotline::test
