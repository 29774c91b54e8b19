#include "session/sample_history.h"

#include <utility>

#include <fmt/format.h>

#include "base/file.h"

namespace hotline::session {

SampleHistory::SampleHistory(std::shared_ptr<const records::RunDescription> run,
                             std::shared_ptr<const binary::ModuleTable> modules)
    : run_(std::move(run)),
      modules_(std::move(modules)),
      recent_(most_kept, std::chrono::milliseconds(100)) {}

SampleHistory::SampleHistory(std::shared_ptr<MergedInput> input, SampleFilter filter)
    : run_(input->description()),
      modules_(input->modules()),
      input_(std::move(input)),
      filter_(std::move(filter)) {}

std::vector<profile::SampleSink*> SampleHistory::added_to(std::vector<profile::SampleSink*> sinks) {
  if (!rereads()) sinks.push_back(&recent_);
  return sinks;
}

std::string SampleHistory::extent() const {
  if (rereads())
    return fmt::format("all of {}", input_->parts().size() == 1
                                        ? std::string(base_name(input_->name()))
                                        : "the recordings");
  return fmt::format("only the last {} samples", most_kept);
}

profile::SharedSnapshot SampleHistory::count(const profile::Detail& detail,
                                             const ingest::IngestOptions& ingest,
                                             std::vector<profile::TimeRange> ranges) {
  if (!rereads()) return nullptr;
  const std::lock_guard lock(replaying_);
  SampleFilter filter = filter_;
  filter.times = TimeRanges(std::move(ranges));
  return input_->count(detail, {filter, ingest, true}).snapshot;
}

void SampleHistory::replay(profile::SampleSink& sink) {
  const std::lock_guard lock(replaying_);
  if (!input_) return recent_.replay(sink);
  if (rereads()) {
    input_->run({&sink}, {.filter = filter_, .quietly = true});
    return;
  }
  // The samples that were kept have passed the rest of the filter.
  SampleFilter of_threads;
  for (const analysis::Field key : {analysis::Field::tgid, analysis::Field::tid})
    of_threads.filter.values[key] = filter_.filter.values_of(key);
  FilteredSink filtered(of_threads, *input_->parts().front(), {&sink});
  recent_.replay(filtered);
}

}  // namespace hotline::session
