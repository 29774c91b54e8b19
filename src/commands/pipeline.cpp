#include "commands/pipeline.h"

namespace hotline::commands {
namespace {

// The table keeps a reference to the notices, and snapshots keep the table.
struct ModulesWithNotices {
  ModulesWithNotices(const binary::SymbolOptions& symbols, const records::RunDescription& run,
                     std::shared_ptr<Notices> shared_notices)
      : notices(std::move(shared_notices)),
        table(symbols, {run.live, run.architecture(), run.os_release}, *notices) {}

  std::shared_ptr<Notices> notices;
  binary::ModuleTable table;
};

}  // namespace

Pipeline::Pipeline(records::RecordSource& source, const binary::SymbolOptions& symbols,
                   std::shared_ptr<Notices> notices)
    : source_(source),
      notices_(std::move(notices)),
      run_(std::make_shared<records::RunDescription>(source.description())) {
  const auto modules = std::make_shared<ModulesWithNotices>(symbols, *run_, notices_);
  modules_ = {modules, &modules->table};
}

void Pipeline::run(std::vector<profile::SampleSink*> sinks, ingest::IngestOptions options) {
  ingest::Ingest ingest(*run_, *modules_, *notices_, std::move(sinks), options);
  while (const std::optional<records::Batch> batch = source_.next_batch()) ingest.consume(*batch);
  ingest.finish();
}

}  // namespace hotline::commands
