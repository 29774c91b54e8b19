#pragma once

#include <string>

#include "base/flat_map.h"
#include "records/decoder.h"
#include "text/script/line_start.h"

namespace hotline::text {

// Prints the records other than samples that were asked for, as perf's --show-*-events do.
class ScriptSideBand {
 public:
  // `run` must outlive it.
  ScriptSideBand(const records::RunDescription& run, ScriptRecords shown, ScriptLineStart start)
      : decoder_(run.events), shown_(shown), start_(std::move(start)) {}

  // Takes every record, to follow the names of threads. Throws Malformed.
  void print(const records::SideBand& record, ScriptOutput& output);

 private:
  struct Line {
    std::string text;  // Empty if it is not shown.
    i32 tid = 0;       // The thread that it is about.
  };

  Line describe(const records::SideBand& record, const records::SampleId& id);
  std::string name_of(i32 tid) const;

  records::Decoder decoder_;
  ScriptRecords shown_;
  ScriptLineStart start_;
  FlatMap<i32, std::string> names_{{0, "swapper"}};
  u32 lines_ = 0;
};

}  // namespace hotline::text
