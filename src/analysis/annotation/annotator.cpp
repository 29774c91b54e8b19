#include "analysis/annotation/annotator.h"

#include <algorithm>
#include <array>
#include <functional>

#include "analysis/hot_spots.h"
#include "base/lazy.h"
#include "base/parallel.h"

namespace hotline::analysis {

struct Annotator::Remembered {
  FunctionRef function;
  Lazy<CodeListing> listing;
  Lazy<SourceMap> source;
};

Annotation Annotator::annotate(const profile::Snapshot& snapshot, const AnnotationRequest& request,
                               WithSource with_source) {
  const binary::Module& module = (*snapshot.modules)[request.function.module];
  const std::shared_ptr<Remembered> known = recall(request.function);
  const auto list = [&]() -> const CodeListing& {
    return known->listing.get([&] { return list_with_distinct_names(snapshot, request.function); });
  };
  if (with_source == WithSource::yes && known->source.peek() == nullptr) {
    // The first look-up inflates DWARF, and the first listing loads LLVM: they can overlap.
    const std::array<std::function<void()>, 2> starts{
        list, [&] { module.source_at(request.function.symbol->start); }};
    parallel_for(starts.size(), [&](size_t index, size_t /*worker*/) { starts[index](); });
    const auto find_source = [&](const binary::SourceFrame& frame) {
      return source_file(module, frame);
    };
    known->source.get([&] { return map_source(list(), module, find_source); });
  }

  const CodeListing& listing = list();
  Annotation annotation{
      .run = snapshot.run,
      .modules = snapshot.modules,
      .listing = {known, &listing},
      .columns = count_instructions(snapshot, listing, shown_with(*snapshot.run, request.event),
                                    request.filter),
      .timing = time_blocks(snapshot, listing)};
  if (const SourceMap* source = known->source.peek()) {
    annotation.source = {known, source};
    for (EventCosts& column : annotation.columns) charge_source(column, *source);
  }
  return annotation;
}

// A function is called what a report of the same samples calls it.
CodeListing Annotator::list_with_distinct_names(const profile::Snapshot& snapshot,
                                                FunctionRef function) {
  CodeListing listing = list_function(*snapshot.modules, function, options_.syntax);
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

std::shared_ptr<Annotator::Remembered> Annotator::recall(FunctionRef function) {
  constexpr size_t most_remembered = 32;
  const std::lock_guard lock(mutex_);
  const auto found =
      std::ranges::find_if(recent_, [&](const auto& known) { return known->function == function; });
  if (found != recent_.end()) {
    recent_.splice(recent_.begin(), recent_, found);
  } else {
    recent_.push_front(std::make_shared<Remembered>());
    recent_.front()->function = function;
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
