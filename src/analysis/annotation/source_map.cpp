#include "analysis/annotation/source_map.h"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/annotation/copies.h"
#include "analysis/attribution/own_code.h"
#include "base/file.h"
#include "base/flat_map.h"
#include "base/parallel.h"
#include "binary/display_names.h"

namespace hotline::analysis {
namespace {

class SourceMapBuilder {
 public:
  SourceMapBuilder(std::string_view function, const SourceFinder& find_source)
      : function_(function), find_source_(find_source) {}

  void add(std::vector<binary::SourceFrame> frames) {
    if (frames.empty()) frames.emplace_back();
    // DWARF and the symbol table may spell the function differently, as for its clones.
    frames.back().function = function_;
    PlaceIndex place = no_place;
    for (const binary::SourceFrame& frame : std::views::reverse(frames)) {
      place = intern({place, frame.function}, line_of(frame));
    }
    const PlaceIndex written = written_[place];
    map_.origins.push_back({place, written, intern_written(map_.places[written].line)});
  }

  SourceMap finish() && { return std::move(map_); }

 private:
  SourceLine line_of(const binary::SourceFrame& frame) {
    if (frame.file.empty() || frame.line == 0) return {};
    const SourceFile*& file = files_[frame.file];
    if (file == nullptr) file = map_.files.emplace_back(find_source_(frame)).get();
    return {file, frame.line};
  }

  PlaceIndex intern(InlineScope scope, SourceLine line) {
    const auto [entry, is_new] = places_.try_emplace(
        {scope.parent, line.number, line.file, scope.function}, map_.places.size());
    if (is_new) {
      const bool by_user = line.file != nullptr && !is_library_source(line.file->path());
      written_.push_back(by_user || scope.parent == no_place ? entry->second
                                                             : written_[scope.parent]);
      map_.places.push_back({scope, line});
    }
    return entry->second;
  }

  u32 intern_written(SourceLine line) {
    const auto [entry, is_new] = lines_.try_emplace({line.file, line.number}, lines_.size());
    if (is_new) map_.written_lines.push_back(line);
    return entry->second;
  }

  std::string_view function_;
  const SourceFinder& find_source_;
  SourceMap map_;
  std::vector<PlaceIndex> written_;  // By place.
  FlatMap<std::string_view, const SourceFile*> files_;
  FlatMap<std::tuple<PlaceIndex, u32, const SourceFile*, std::string_view>, PlaceIndex> places_;
  FlatMap<std::pair<const SourceFile*, u32>, u32> lines_;
};

std::vector<std::vector<binary::SourceFrame>> frames_by_instruction(const CodeListing& listing,
                                                                    const binary::Module& module) {
  constexpr size_t batch = 1024;
  std::vector<std::vector<binary::SourceFrame>> frames(listing.instructions.size());
  parallel_for(align_up(frames.size(), batch) / batch, [&](size_t number, size_t /*worker*/) {
    const size_t end = std::min(frames.size(), (number + 1) * batch);
    for (size_t index = number * batch; index < end; ++index) {
      frames[index] = module.source_at(listing.instructions[index].address);
      if (listing.function.written == nullptr) continue;
      // What a copy is inlined into is left out, so that all copies share their places.
      if (const auto level = level_of(*listing.function.written, frames[index])) {
        frames[index].resize(*level + 1);
      }
    }
  });
  return frames;
}

Notice lack_of_lines(const CodeListing& listing, const binary::Module& module) {
  const binary::Diagnosis diagnosis = module.why_no_lines().value_or(binary::Diagnosis{
      "its debug information does not cover this function", {}, "build it with -g"});
  std::string text =
      fmt::format("no source lines in {}: {}", listing.object_name, diagnosis.reason);
  if (!diagnosis.remedy.empty()) text += "; " + diagnosis.remedy;
  return {Severity::note, text};
}

Notice sharing_of_code(std::span<const binary::Symbol> sharers) {
  constexpr size_t most_listed = 50;
  std::vector<std::string> names;
  for (const binary::Symbol& sharer : sharers.first(std::min(sharers.size(), most_listed))) {
    names.push_back(binary::demangle(sharer.linkage_name));
  }
  if (sharers.size() > most_listed)
    names.push_back(fmt::format("{} more", sharers.size() - most_listed));
  return {
      Severity::note,
      fmt::format("these functions were folded into one, so its samples may be of any of them, and "
                  "its lines are of only one: {}",
                  fmt::join(names, ", "))};
}

Notice extent_of_copies(const CodeListing& listing, const binary::Module& module) {
  constexpr size_t most_listed = 3;
  FlatSet<std::string_view> names;
  std::vector<std::string> listed;
  for (const binary::Symbol* host : listing.hosts) {
    if (names.insert(module.name_of(*host)).second) listed.emplace_back(module.name_of(*host));
  }
  if (listed.size() > most_listed) {
    listed.resize(most_listed);
    listed.push_back(fmt::format("{} more", names.size() - most_listed));
  }
  return {Severity::note,
          fmt::format("{} is summed over its code in {}", listing.name, fmt::join(listed, ", "))};
}

// A program's sources mostly go missing together, so the first stands for them all.
std::vector<Notice> problems_with_written_files(const SourceMap& map) {
  std::vector<Notice> notices;
  FlatSet<const SourceFile*> seen;
  bool named_missing = false;
  for (const SourceLine& line : map.written_lines) {
    if (line.file == nullptr || line.file->problem().empty()) continue;
    if (!seen.insert(line.file).second) continue;
    if (line.file->found()) {
      notices.push_back({Severity::warning, line.file->problem()});
    } else if (!std::exchange(named_missing, true)) {
      notices.push_back({Severity::note, line.file->problem()});
    }
  }
  return notices;
}

}  // namespace

std::string SourceLine::location(bool full_path) const {
  if (file == nullptr) return "(no line)";
  return fmt::format("{}:{}", full_path ? file->path() : base_name(file->path()), number);
}

std::vector<PlaceIndex> SourceMap::chain_of(InstructionIndex instruction) const {
  std::vector<PlaceIndex> chain;
  for (PlaceIndex place = origins[instruction].innermost; place != no_place;
       place = places[place].scope.parent) {
    chain.push_back(place);
  }
  return chain;
}

bool SourceMap::is_under(InstructionIndex instruction, PlaceIndex place) const {
  PlaceIndex reached = origins[instruction].innermost;
  while (reached != no_place && reached > place) reached = places[reached].scope.parent;
  return reached == place;
}

PlaceIndex SourceMap::home_of(InstructionIndex instruction) const {
  const std::vector<PlaceIndex> chain = chain_of(instruction);
  for (const PlaceIndex index : std::views::reverse(chain)) {
    const SourceFile* file = places[index].line.file;
    if (file == nullptr || !is_library_source(file->path())) return index;
  }
  return chain.back();
}

SourceMap map_source(const CodeListing& listing, const binary::Module& module,
                     const SourceFinder& find_source) {
  SourceMapBuilder builder(module.keep(listing.name), find_source);
  for (std::vector<binary::SourceFrame>& frames : frames_by_instruction(listing, module)) {
    builder.add(std::move(frames));
  }
  SourceMap map = std::move(builder).finish();
  if (map.files.empty()) {
    map = {.notices = {lack_of_lines(listing, module)}};
  } else {
    map.notices = problems_with_written_files(map);
  }
  if (const auto sharers = module.sharers_of(*listing.function.symbol); !sharers.empty()) {
    map.notices.push_back(sharing_of_code(sharers));
  }
  if (listing.function.written != nullptr) map.notices.push_back(extent_of_copies(listing, module));
  return map;
}

}  // namespace hotline::analysis
