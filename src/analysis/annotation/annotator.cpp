#include "analysis/annotation/annotator.h"

#include <algorithm>
#include <array>
#include <functional>

#include "analysis/annotation/line_listing.h"
#include "analysis/attribution/own_code.h"
#include "analysis/hot_spots.h"
#include "base/lazy.h"
#include "base/parallel.h"

namespace hotline::analysis {

struct Annotator::Remembered {
  FunctionRef function;
  std::vector<const binary::Symbol*> hosts;
  std::vector<ListedInstruction> lines;  // Of a runtime's function.
  Lazy<CodeListing> listing;
  Lazy<SourceMap> source;
};

Annotation Annotator::annotate(const profile::SharedSnapshot& sampled,
                               const AnnotationRequest& request, WithSource with_source) {
  const profile::Snapshot& snapshot = *sampled;
  const binary::Module& module = (*snapshot.modules)[request.function.module];
  const auto attribute = [&] {
    if (request.as_sampled) return sampled;
    const profile::SharedSnapshot result = charged(sampled, module.is_in_kernel());
    return may_hold_own_code(module) ? with_waits_at_calls(result) : result;
  };
  const std::shared_ptr<Remembered> known = recall(module, request.function, attribute);
  const auto list = [&]() -> const CodeListing& {
    return known->listing.get([&] { return list_with_distinct_names(snapshot, *known); });
  };
  // The first listing loads LLVM, and the first look-up inflates DWARF: they can overlap.
  profile::SharedSnapshot counted;
  const bool loads_source =
      (with_source == WithSource::yes || !known->lines.empty()) && known->source.peek() == nullptr;
  const std::array<std::function<void()>, 3> starts{
      list, [&] { counted = attribute(); },
      [&] { module.source_at(request.function.symbol->start); }};
  parallel_for(loads_source ? 3 : 2, [&](size_t index, size_t /*worker*/) { starts[index](); });
  if (loads_source) {
    const auto find_source = [&](const binary::SourceFrame& frame) {
      return source_file(module, frame);
    };
    known->source.get([&] { return map_source(list(), module, find_source); });
  }

  const CodeListing& listing = list();
  const auto count = [&](const profile::Snapshot& samples) {
    return count_instructions(samples, listing, shown_with(*snapshot.run, request.event),
                              request.filter);
  };
  Annotation annotation{.run = snapshot.run,
                        .modules = snapshot.modules,
                        .listing = {known, &listing},
                        .columns = count(*counted),
                        .timing = time_blocks(snapshot, listing)};
  annotation.is_charged = counted != sampled && isa::FlowGraph::can_decode(listing.architecture) &&
                          std::ranges::any_of(annotation.columns, [&](const EventCosts& column) {
                            return annotation.event_of(column).is_clock();
                          });
  annotation.landed = annotation.is_charged ? count(snapshot) : annotation.columns;
  if (const SourceMap* source = known->source.peek()) {
    annotation.source = {known, source};
    for (EventCosts& column : annotation.columns) charge_source(column, *source);
  }
  return annotation;
}

// The kernel is apart, because reading its names takes as long as all the rest of annotating.
profile::SharedSnapshot Annotator::charged(const profile::SharedSnapshot& snapshot,
                                           bool in_kernel) {
  const std::lock_guard lock(charging_mutex_);
  Charged& last = charged_[in_kernel ? 1 : 0];
  if (last.sampled == snapshot) return last.result;
  const auto is_chosen = [&](const binary::Module& module) {
    return module.is_in_kernel() == in_kernel ? Charger::Extent::all : Charger::Extent::none;
  };
  last.result = last.charger.charge(snapshot, is_chosen, Reach::across_calls);
  last.sampled = snapshot;
  return last.result;
}

profile::SharedSnapshot Annotator::with_waits_at_calls(const profile::SharedSnapshot& snapshot) {
  if (!snapshot->run->wall_clock()) return snapshot;
  const std::lock_guard lock(charging_mutex_);
  return waits_.attribute(snapshot, false, {.inlined = false}, Reach::across_calls,
                          WaitPlacement::at_callers);
}

// A function is called what a report of the same samples calls it.
CodeListing Annotator::list_with_distinct_names(const profile::Snapshot& snapshot,
                                                const Remembered& known) {
  const FunctionRef function = known.function;
  CodeListing listing =
      list_function(*snapshot.modules, function, known.hosts, options_.syntax, known.lines);
  const binary::Module& module = (*snapshot.modules)[function.module];
  const std::lock_guard lock(names_mutex_);
  if (std::exchange(named_counts_[function.module], snapshot.counts.size()) !=
      snapshot.counts.size()) {
    for (const profile::StackNode& node : snapshot.stacks) {
      if (node.frame.module != function.module) continue;
      names_.add({&module, module.function_at_offset(node.frame.code_offset())});
    }
  }
  tell_functions_apart(listing, *snapshot.modules, names_);
  return listing;
}

std::vector<std::vector<records::EventIndex>> Annotator::column_sets(
    const records::RunDescription& run) const {
  if (options_.group != true) return event_sets(run, !options_.group.has_value());
  std::vector<records::EventIndex> all;
  for (const auto& single : event_sets(run, false)) all.push_back(single.front());
  return {all};
}

std::vector<records::EventIndex> Annotator::shown_with(const records::RunDescription& run,
                                                       records::EventIndex event) const {
  for (const std::vector<records::EventIndex>& set : column_sets(run)) {
    if (std::ranges::count(set, event) > 0) return set;
  }
  return {event};
}

std::vector<const binary::Symbol*> Annotator::hosts_of(const profile::SharedSnapshot& snapshot,
                                                       FunctionRef function) {
  const std::lock_guard lock(hosts_mutex_);
  Hosts& hosts = hosts_[function.module];
  if (hosts.indexed.lock() != snapshot) hosts.index.update(*snapshot, function.module);
  hosts.indexed = snapshot;
  return hosts.index.hosts_of(function);
}

std::shared_ptr<Annotator::Remembered> Annotator::recall(
    const binary::Module& module, FunctionRef function,
    const std::function<profile::SharedSnapshot()>& counted) {
  constexpr size_t most_remembered = 32;
  const auto* compiled = function.written ? source_of_symbol(module, *function.symbol) : nullptr;
  const bool is_its_symbol = compiled != nullptr && is_same_function(*compiled, *function.written);
  std::vector<const binary::Symbol*> hosts{function.symbol};
  const bool has_tiers = module.script_function_of(*function.symbol) != nullptr;
  if (function.written != nullptr &&
      (has_tiers || !(is_its_symbol && is_only_copy(*function.symbol)))) {
    hosts = hosts_of(counted(), function);
  }
  if (is_its_symbol && !has_tiers && hosts.size() == 1) function.written = nullptr;
  std::vector<ListedInstruction> lines;
  if (module.kind() == binary::ModuleKind::runtime) lines = sampled_lines_of(*counted(), function);
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(recent_, [&](const auto& known) {
    return known->function == function && known->hosts == hosts &&
           std::ranges::equal(known->lines, lines, {}, &ListedInstruction::address,
                              &ListedInstruction::address);
  });
  if (found != recent_.end()) {
    recent_.splice(recent_.begin(), recent_, found);
  } else {
    recent_.push_front(std::make_shared<Remembered>());
    recent_.front()->function = function;
    recent_.front()->hosts = hosts;
    recent_.front()->lines = std::move(lines);
    if (recent_.size() > most_remembered) recent_.pop_back();
  }
  return recent_.front();
}

// The lock is not held while reading, or a slow disk would hold up every other function.
std::shared_ptr<const SourceFile> Annotator::source_file(const binary::Module& module,
                                                         const binary::SourceFrame& frame) {
  const std::pair key{module.id(), std::string(frame.file)};
  std::unique_lock lock(mutex_);
  if (auto file = files_[key].lock()) return file;
  lock.unlock();
  auto file = std::make_shared<const SourceFile>(frame.file, options_.sources,
                                                 stamp_of_source(module, frame));
  lock.lock();
  files_[key] = file;
  return file;
}

}  // namespace hotline::analysis
