#include "session/merge/merged_input.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "analysis/waits/wait_explainer.h"
#include "profile/merging.h"
#include "session/merge/likeness.h"
#include "session/merge/merged_description.h"
#include "session/merge/merged_input.h"
#include "session/merge/renumbering_sink.h"
#include "session/messages.h"

namespace hotline::session {

std::vector<InputOptions> InputListOptions::each() const {
  if (std::ranges::count(paths, "-") > 1) {
    throw UsageError("standard input can be read only once", "give '-i -' once");
  }
  std::vector<InputOptions> inputs;
  for (const std::string& path : paths) inputs.push_back({path, force, merge_core_types, true});
  if (inputs.empty()) inputs.push_back({"", force, merge_core_types, true});
  return inputs;
}

void pass_on_notices(const Notices& own, const std::string& name, Notices& all) {
  const std::string prefix = name + ": ";
  for (const auto& [severity, text] : own.list(true)) {
    all.add(severity, text.starts_with(name + " ") ? text : prefix + text);
  }
}

MergedInput::MergedInput(const InputListOptions& options, const binary::SymbolOptions& symbols,
                         std::shared_ptr<Notices> notices)
    : notices_(std::move(notices)), symbols_(symbols) {
  const std::vector<InputOptions> inputs = options.each();
  const std::shared_ptr<binary::ModuleTable> modules = make_module_table(symbols, notices_);
  if (inputs.size() == 1) {
    parts_.push_back(std::make_unique<Input>(modules, inputs.front(), notices_));
    description_ = parts_.front()->description();
    std::vector<records::EventIndex>& numbers =
        event_numbers_.emplace_back(description_->events.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    return;
  }
  for (const InputOptions& input : inputs) {
    part_notices_.push_back(std::make_shared<Notices>());
    parts_.push_back(std::make_unique<Input>(modules, input, part_notices_.back()));
  }
  MergedDescription merged = describe_together(parts_, *notices_);
  description_ = std::make_shared<const records::RunDescription>(std::move(merged.run));
  event_numbers_ = std::move(merged.event_numbers);
}

MergedInput::~MergedInput() = default;

std::string MergedInput::name() const {
  const std::string& first = parts_.front()->name();
  if (parts_.size() == 1) return first;
  if (parts_.size() == 2) return fmt::format("{} and {}", first, parts_.back()->name());
  return fmt::format("{} and {} more", first, parts_.size() - 1);
}

bool MergedInput::can_run_again() const {
  return std::ranges::all_of(parts_, [](const auto& part) { return part->can_run_again(); });
}

u64 MergedInput::run(const std::vector<profile::SampleSink*>& sinks, const Reading& reading) {
  u64 skipped = 0;
  for (u32 part = 0; part < parts_.size(); ++part) skipped += run_part(part, sinks, reading);
  return skipped;
}

MergedInput::Counted MergedInput::count(const profile::Detail& detail, const Reading& reading,
                                        const std::vector<profile::SampleSink*>& sinks) {
  builds_.reset();
  analysis::WaitExplainer waits(*description_, modules());
  Reading whole = reading;
  whole.ingest.callers |= waits.has_waits();
  u64 skipped = 0;
  std::vector<profile::Snapshot> snapshots;
  for (u32 part = 0; part < parts_.size(); ++part) {
    profile::Profile profile(description_, modules(), waits.widened(detail));
    std::vector<profile::SampleSink*> all{&profile};
    all.insert(all.end(), sinks.begin(), sinks.end());
    waits.begin_recording(part, *parts_[part]->description());
    const Counting counting{waits.has_waits() ? &waits : nullptr, profile,
                            snapshots.emplace_back()};
    skipped += run_part(part, all, whole, &counting);
  }
  if (parts_.size() > 1) {
    std::optional<Progress> progress;
    if (!reading.quietly) progress.emplace("merging");
    builds_ = std::make_unique<binary::SameBuilds>(*modules(), profile::modules_in(snapshots));
    snapshots = {profile::merge(snapshots, *builds_)};
  }
  return {std::make_shared<profile::Snapshot>(waits.explain(std::move(snapshots.front()))),
          skipped};
}

u64 MergedInput::run_part(u32 part, const std::vector<profile::SampleSink*>& sinks,
                          const Reading& reading, const Counting* counting) {
  Input& input = *parts_[part];
  const bool is_alone = parts_.size() == 1;
  RenumberingSink renumbering(
      {part, static_cast<u32>(parts_.size()), event_numbers_[part], builds_.get()}, sinks);
  FilteredSink filtered(reading.filter, input,
                        is_alone ? sinks : std::vector<profile::SampleSink*>{&renumbering});
  std::vector<profile::SampleSink*> entries = filtered.entries();
  if (counting != nullptr && counting->unfiltered != nullptr)
    entries.push_back(counting->unfiltered);
  if (reading.quietly) {
    input.run_quietly(entries, reading.ingest);
  } else {
    input.run(entries, reading.ingest);
  }
  if (!is_alone) {
    check_one_kernel(symbols_, *parts_.front(), input);
    pass_on_notices(*part_notices_[part], input.name(), *notices_);
  }
  if (counting != nullptr) filtered.narrow(counting->result = counting->profile.snapshot());
  return filtered.samples_dropped();
}

}  // namespace hotline::session
