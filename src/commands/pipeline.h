#pragma once

#include <memory>
#include <vector>

#include "base/notices.h"
#include "binary/module_table.h"
#include "ingest/ingest.h"
#include "records/record_source.h"

namespace hotline::commands {

// One run from its source to its sinks, with the state that outlives the records.
class Pipeline {
 public:
  // `notices` is shared so that work in the background can outlast the command.
  Pipeline(records::RecordSource& source, const binary::SymbolOptions& symbols,
           std::shared_ptr<Notices> notices);

  const std::shared_ptr<const records::RunDescription>& description() const { return run_; }
  const std::shared_ptr<binary::ModuleTable>& modules() const { return modules_; }

  // Feeds the sinks on this thread until the source ends.
  void run(std::vector<profile::SampleSink*> sinks, ingest::IngestOptions options = {});

 private:
  records::RecordSource& source_;
  std::shared_ptr<Notices> notices_;
  std::shared_ptr<const records::RunDescription> run_;
  std::shared_ptr<binary::ModuleTable> modules_;
};

}  // namespace hotline::commands
