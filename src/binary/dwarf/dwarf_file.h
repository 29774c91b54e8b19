#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/flat_map.h"
#include "binary/display_names.h"
#include "binary/dwarf/companions.h"
#include "binary/dwarf/function_entry.h"
#include "binary/dwarf/line_index.h"
#include "binary/dwarf/scopes.h"
#include "binary/module.h"

namespace hotline::binary::dwarf {

// Source lines and inlined calls. Any thread may call, and none waits for another once the part
// that it needs has been indexed. Damage is noted on the file, and costs the unit that it is in.
//
// An address leads to a row of a line program, which is all that line_at() needs. The program
// leads to its unit, whose entries are then indexed for source_at(). libdw is not used here: it
// cannot be shared by threads, needs every section inflated first, and opens paths that the file
// names with no care.
class DwarfFile {
 public:
  // `origin` is where the binary was, beside which its .dwo and .dwp files may be.
  DwarfFile(const ElfFile& file, Place origin, const Context& context);

  std::optional<SourceLine> line_at(ElfAddress address) const;
  std::vector<SourceFrame> source_at(ElfAddress address) const;

  // What is known so far to be missing or damaged.
  std::optional<Diagnosis> why_incomplete() const;

  // For DebugInfo.
  struct Entries {
    const Unit* unit = nullptr;  // In this file: a skeleton, if the scopes are in a split unit.
    std::vector<u64> scopes;     // Their positions, innermost first.
  };
  Entries entries_at(ElfAddress address) const;
  std::vector<const Unit*> units_with_code() const;
  // The file that holds a skeleton's unit. Null for a package, and if there is none.
  const ElfFile* split_file_of(const Unit& skeleton) const;
  // The .dwo and .dwp files that have been found, after a search for all.
  std::vector<const ElfFile*> split_files() const;
  const ElfFile& file() const { return file_; }
  const ElfFile* common_file() const { return common().file.get(); }

 private:
  struct Lines {
    LineIndex index;
    // By program: with what its own header says, and with the unit's folder too.
    std::vector<Lazy<std::vector<SourceFile>>> files;
    std::vector<Lazy<std::vector<SourceFile>>> files_in_full;
  };
  struct UnitIndex {
    SplitUnit split;
    const Unit* entries = nullptr;  // The unit itself, or its split unit.
    ScopeIndex scopes;
    std::unique_ptr<Lazy<UnplacedFunctions>> unplaced = std::make_unique<Lazy<UnplacedFunctions>>();
  };
  struct CodeUnit {
    const Unit* unit = nullptr;
    Lazy<UnitIndex> index;
  };
  struct Units {
    std::unique_ptr<UnitSet> common;
    std::unique_ptr<UnitSet> own;
    std::multimap<u64, CodeUnit> by_line_program;
  };
  struct Position {
    const CodeUnit* unit = nullptr;
    const Scope* scope = nullptr;
  };

  const Lines& lines() const;
  void note_missing(const Diagnosis& missing) const;
  const CommonFile& common() const;
  const Units& units() const;
  Units read_units() const;
  const UnitIndex& index_of(const CodeUnit& unit) const;
  Position find_scope(u32 program, ElfAddress address) const;
  // `unit` may be null.
  const SourceFile* source_file(u32 program, u32 number, const Unit* unit) const;
  // Null if it has no name.
  const SourceFunction* function_of(const UnitIndex& index, const Scope& scope) const;
  SourceLine infer_definition(const UnitIndex& index, const FunctionEntry& function) const;
  std::string_view file_of(const FunctionEntry& function) const;

  const ElfFile& file_;
  Place origin_;
  const Context& context_;
  CodeRegions code_;
  DisplayNames names_;
  mutable std::mutex functions_mutex_;
  // By where their name and their file's path are stored, their line and their column.
  using FunctionKey = std::tuple<const char*, const char*, u32, u32>;
  mutable FlatMap<FunctionKey, std::unique_ptr<SourceFunction>> functions_;
  Lazy<Lines> lines_;
  Lazy<CommonFile> common_;
  Lazy<Units> units_;
  Lazy<std::unique_ptr<ElfFile>> package_;
  Lazy<Diagnosis> missing_companion_;
};

}  // namespace hotline::binary::dwarf
