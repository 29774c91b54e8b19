#pragma once

// The other files that a binary's DWARF may be spread over.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "binary/context.h"
#include "binary/dwarf/unit.h"
#include "binary/file_search.h"

namespace hotline::binary::dwarf {

// Inflates them in parallel. `suffix` is ".dwo" for split DWARF.
Sections read_unit_sections(const ElfFile& file, std::string_view suffix = "");

// The file to which dwz has moved what several binaries share.
struct CommonFile {
  bool is_needed = false;
  std::unique_ptr<ElfFile> file;
  FileSearch search;
};
CommonFile find_common_file(const ElfFile& file, const Place& origin, const Context& context);
// What `file` knows its common file by. Empty if it needs none.
BuildId id_of_common_file(const ElfFile& file);

// The real unit behind a skeleton.
struct SplitUnit {
  const Unit* unit = nullptr;  // Null if it was not found.
  FileSearch search;
  std::unique_ptr<ElfFile> file;  // Null if it is in a package.
  std::unique_ptr<UnitSet> units;
};
// PROGRAM.dwp, into which all of a program's .dwo files may have been gathered.
std::unique_ptr<ElfFile> find_package(const Place& origin);
// Throws Malformed.
SplitUnit find_split_unit(const Unit& skeleton, const ElfFile* package, const Place& origin);

}  // namespace hotline::binary::dwarf
