#include "session/pipeline.h"

#include <ctime>

#include "records/core_types.h"
#include "records/wall_events.h"

namespace hotline::session {
namespace {

binary::SampledMachine machine_of(const records::RunDescription& run,
                                  std::shared_ptr<const archive::Reader> archive) {
  const perf_event_attr& attr = run.events.front().attr;
  binary::SampledMachine machine{
      .live = run.live,
      .architecture = run.architecture(),
      .os_release = run.os_release,
      .monotonic_clock = attr.use_clockid != 0 && attr.clockid == CLOCK_MONOTONIC,
      .archive = std::move(archive)};
  for (const records::RecordedBuildId& entry : run.build_ids) {
    machine.build_ids[entry.path] = entry.id;
  }
  return machine;
}

auto description_for_views(const records::RunDescription& recorded, bool merge_core_types,
                           bool derive_wall_clock) {
  auto run = std::make_shared<records::RunDescription>(recorded);
  merge_core_types ? records::merge_core_types(run->events) : records::find_core_types(run->events);
  if (derive_wall_clock) records::derive_wall_clock(*run);
  return run;
}

// The table keeps a reference to the notices, and snapshots keep the table.
struct ModulesWithNotices {
  ModulesWithNotices(const binary::SymbolOptions& symbols, std::shared_ptr<Notices> shared_notices)
      : notices(std::move(shared_notices)), table(symbols, *notices) {}

  std::shared_ptr<Notices> notices;
  binary::ModuleTable table;
};

}  // namespace

std::shared_ptr<binary::ModuleTable> make_module_table(const binary::SymbolOptions& symbols,
                                                       std::shared_ptr<Notices> notices) {
  const auto modules = std::make_shared<ModulesWithNotices>(symbols, std::move(notices));
  return {modules, &modules->table};
}

Pipeline::Pipeline(records::RecordSource& source, const binary::SymbolOptions& symbols,
                   const std::shared_ptr<Notices>& notices, bool merge_core_types)
    : Pipeline(source, make_module_table(symbols, notices), notices, merge_core_types) {}

Pipeline::Pipeline(records::RecordSource& source, std::shared_ptr<binary::ModuleTable> modules,
                   std::shared_ptr<Notices> notices, bool merge_core_types, bool derive_wall_clock,
                   std::shared_ptr<const archive::Reader> archive)
    : source_(source),
      notices_(std::move(notices)),
      run_(description_for_views(source.description(), merge_core_types, derive_wall_clock)),
      modules_(std::move(modules)),
      machine_(modules_->add_machine(machine_of(*run_, std::move(archive)))) {}

void Pipeline::run(std::vector<profile::SampleSink*> sinks, ingest::IngestOptions options) {
  modules_->select_machine(machine_);
  ingest::Ingest ingest(*run_, *modules_, *notices_, std::move(sinks), options);
  while (const std::optional<records::Batch> batch = source_.next_batch()) {
    ingest.consume(*batch);
    source_.adapt_to(ingest.stack_depth());
  }
  ingest.finish();
}

}  // namespace hotline::session
