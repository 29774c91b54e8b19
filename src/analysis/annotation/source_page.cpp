#include "analysis/annotation/source_page.h"

#include <algorithm>
#include <map>

#include "base/string_tools.h"

namespace hotline::analysis {
namespace {

// One file's lines that have code.
struct CodedLines {
  const SourceFile* file;
  std::map<u32, PlaceIndex> places;
};

std::vector<CodedLines> coded_lines_of(const SourceMap& source, InlineScope scope) {
  std::vector<CodedLines> files;
  for (PlaceIndex index = 0; index < source.places.size(); ++index) {
    const SourcePlace& place = source.places[index];
    if (place.scope != scope) continue;
    auto coded = std::ranges::find(files, place.line.file, &CodedLines::file);
    if (coded == files.end()) coded = files.insert(coded, {place.line.file, {}});
    coded->places.emplace(place.line.number, index);
  }
  std::ranges::stable_sort(files, std::greater(), [](const CodedLines& coded) {
    return coded.file == nullptr ? 0 : coded.places.size();
  });
  return files;
}

// Line tables leave out the start of a signature and often the closing brace, so a passage reaches
// a few lines further in `direction`, as far as a blank one.
u32 reach_from(const SourceFile& file, u32 number, int direction) {
  constexpr int most_lines = 4;
  for (int step = 0; step < most_lines && !trim(file.line(number + direction)).empty(); ++step) {
    number += direction;
  }
  return number;
}

void append_passages(std::vector<SourcePageRow>& rows, const CodedLines& coded) {
  constexpr u32 longest_gap = 80;
  const u32 line_count = coded.file != nullptr ? coded.file->line_count() : 0;
  u32 shown_to = 0;
  const auto show_before = [&](u32 end) {
    while (shown_to + 1 < end) rows.push_back({{coded.file, ++shown_to}});
  };
  const auto end_passage = [&] {
    if (shown_to > 0 && shown_to < line_count) {
      show_before(reach_from(*coded.file, shown_to, 1) + 1);
    }
  };

  for (const auto& [number, place] : coded.places) {
    const bool readable = number > 0 && number <= line_count;
    const bool starts_passage = shown_to == 0 || (readable && number - shown_to > longest_gap);
    if (starts_passage) end_passage();
    const size_t first_row = rows.size();
    if (readable) {
      if (starts_passage) shown_to = reach_from(*coded.file, number, -1) - 1;
      show_before(number);
    }
    rows.push_back({{coded.file, number}, place});
    rows[first_row].starts_passage = starts_passage;
    shown_to = number;
  }
  end_passage();
}

std::vector<bool> places_that_lead_on(const Annotation& annotation) {
  const SourceMap& source = *annotation.source;
  std::vector<bool> leading(source.places.size());
  for (const SourcePlace& place : source.places) {
    if (place.scope.parent != no_place) leading[place.scope.parent] = true;
  }
  for (InstructionIndex index = 0; index < source.origins.size(); ++index) {
    const ListedInstruction& instruction = annotation.listing->instructions[index];
    if (instruction.callee && !instruction.leaves_copy) {
      leading[source.origins[index].innermost] = true;
    }
  }
  return leading;
}

}  // namespace

std::vector<SourcePageRow> source_page(const Annotation& annotation, InlineScope scope) {
  std::vector<SourcePageRow> rows;
  for (const CodedLines& coded : coded_lines_of(*annotation.source, scope)) {
    append_passages(rows, coded);
  }
  const std::vector<bool> leading = places_that_lead_on(annotation);
  for (SourcePageRow& row : rows) row.leads_on = row.place && leading[*row.place];
  return rows;
}

std::vector<Descent> descents_from(const Annotation& annotation, PlaceIndex place) {
  const SourceMap& source = *annotation.source;
  const EventCosts& costs = annotation.columns.front();
  std::vector<Descent> descents;
  const auto add = [&](Descent descent) {
    const auto known = std::ranges::find_if(descents, [&](const Descent& other) {
      return other.inlined == descent.inlined && other.callee == descent.callee;
    });
    if (known == descents.end()) {
      descents.push_back(std::move(descent));
    } else {
      known->total += descent.total;
    }
  };

  for (PlaceIndex index = place + 1; index < source.places.size(); ++index) {
    const InlineScope scope = source.places[index].scope;
    if (scope.parent != place) continue;
    add({.inlined = scope,
         .name = std::string(scope.function),
         .total = costs.places[index].total});
  }
  for (InstructionIndex index = 0; index < source.origins.size(); ++index) {
    const ListedInstruction& call = annotation.listing->instructions[index];
    if (!call.callee || call.leaves_copy || source.origins[index].innermost != place) continue;
    add({.callee = call.callee,
         .name = call.target ? call.target_name : call.data_name,
         .total = costs.instructions[index].total});
  }
  std::ranges::stable_sort(descents, std::greater(),
                           [](const Descent& descent) { return descent.total.period; });
  return descents;
}

InstructionIndex hottest_under(const Annotation& annotation, PlaceIndex place, PercentType type) {
  for (const InstructionIndex index : annotation.by_heat(type)) {
    if (annotation.source->is_under(index, place)) return index;
  }
  InstructionIndex first = 0;
  while (!annotation.source->is_under(first, place)) ++first;  // Each place was made for one.
  return first;
}

}  // namespace hotline::analysis
