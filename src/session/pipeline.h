#pragma once

#include <memory>
#include <vector>

#include "base/notices.h"
#include "binary/module_table.h"
#include "ingest/ingest.h"
#include "records/record_source.h"

namespace hotline::session {

// A table with no machine yet, which keeps `notices` alive.
std::shared_ptr<binary::ModuleTable> make_module_table(const binary::SymbolOptions& symbols,
                                                       std::shared_ptr<Notices> notices);

// One run from its source to its sinks, with the state that outlives the records.
class Pipeline {
 public:
  // `notices` is shared so that work in the background can outlast the command. For
  // `merge_core_types`, see records/core_types.h.
  Pipeline(records::RecordSource& source, const binary::SymbolOptions& symbols,
           const std::shared_ptr<Notices>& notices, bool merge_core_types = true);
  // For one of several runs that share `modules`, and are run one at a time.
  Pipeline(records::RecordSource& source, std::shared_ptr<binary::ModuleTable> modules,
           std::shared_ptr<Notices> notices, bool merge_core_types, bool derive_wall_clock = false,
           std::shared_ptr<const archive::Reader> archive = nullptr);

  const std::shared_ptr<const records::RunDescription>& description() const { return run_; }
  const std::shared_ptr<binary::ModuleTable>& modules() const { return modules_; }

  // Feeds the sinks on this thread until the source ends.
  void run(std::vector<profile::SampleSink*> sinks, ingest::IngestOptions options = {});

 private:
  records::RecordSource& source_;
  std::shared_ptr<Notices> notices_;
  std::shared_ptr<const records::RunDescription> run_;
  std::shared_ptr<binary::ModuleTable> modules_;
  u32 machine_;
};

}  // namespace hotline::session
