#pragma once

// Inlining makes a function's source a tree. Each node is a *place*: a line of one function, as
// reached from the place that inlined it. An instruction belongs to one place, and the way up from
// there is its inline chain.
//
//   work, sum.cpp:9 ──── vector::size, stl_vector.h:988
//   work, sum.cpp:10 ─┬─ score, sum.cpp:3 ──── std::max, stl_algobase.h:259
//                     └─ score, sum.cpp:4
//
// The places of one function beneath one parent make up a *scope*, such as the two of `score`.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "analysis/annotation/listing.h"
#include "analysis/annotation/source_file.h"
#include "base/notices.h"

namespace hotline::analysis {

using PlaceIndex = u32;
constexpr PlaceIndex no_place = UINT32_MAX;

struct InlineScope {
  PlaceIndex parent = no_place;  // None for the annotated function itself.
  std::string_view function;

  bool operator==(const InlineScope&) const = default;
};

struct SourceLine {
  const SourceFile* file = nullptr;
  u32 number = 0;  // Zero, with no file, for code that the compiler gave no line.

  bool operator==(const SourceLine&) const = default;
  std::string text() const { return file != nullptr ? file->line(number) : ""; }
  // "sum.cpp:9". Raw.
  std::string location(bool full_path) const;
};

struct SourcePlace {
  InlineScope scope;
  SourceLine line;
};

// Where an instruction comes from.
struct CodeOrigin {
  PlaceIndex innermost = 0;
  // The innermost place on its chain that the user wrote; failing that, the outermost.
  PlaceIndex written = 0;
  u32 written_line = 0;  // That place's line, in SourceMap::written_lines.
};

struct SourceMap {
  std::vector<SourcePlace> places;  // A parent comes before its children.
  std::vector<CodeOrigin> origins;  // By instruction. Empty if the function has no lines at all.
  std::vector<SourceLine> written_lines;
  std::vector<std::shared_ptr<const SourceFile>> files;
  std::vector<Notice> notices;

  // The instruction's places, innermost first.
  std::vector<PlaceIndex> chain_of(InstructionIndex instruction) const;
  bool is_under(InstructionIndex instruction, PlaceIndex place) const;
  // The outermost place on its chain that the user wrote; failing that, the outermost.
  PlaceIndex home_of(InstructionIndex instruction) const;
};

// Gives the file that a frame names.
using SourceFinder = std::function<std::shared_ptr<const SourceFile>(const binary::SourceFrame&)>;

// May wait seconds for DWARF.
SourceMap map_source(const CodeListing& listing, const binary::Module& module,
                     const SourceFinder& find_source);

}  // namespace hotline::analysis
