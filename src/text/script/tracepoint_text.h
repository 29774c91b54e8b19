#pragma once

#include <memory>
#include <string>

#include "binary/module_table.h"
#include "profile/sample.h"
#include "records/run_description.h"

namespace hotline::text {

// Prints the fields of tracepoints by the formats in a recording.
class TracepointText {
 public:
  // Both must outlive it.
  TracepointText(const records::RunDescription& run, const binary::ModuleTable& modules);
  ~TracepointText();

  // Printable. Empty if the recording has no format for the event.
  std::string operator()(const profile::Sample& sample);

 private:
  class Printer;
  std::unique_ptr<Printer> printer_;
};

}  // namespace hotline::text
