#pragma once

#include <memory>

#include "binary/context.h"
#include "binary/debug_info.h"
#include "binary/dwarf/dwarf_file.h"
#include "binary/elf/elf_symbols.h"
#include "binary/file_search.h"
#include "binary/go/go_table.h"

namespace hotline::binary {

// An ELF file that is known to be the one that ran, with its debug file, symbols and DWARF, each
// found or read on first use. Any thread may call.
//
// debuginfod is asked only for what this machine lacks, and only when that is wanted: the name of
// a function that has none, or a line.
class ElfObject {
 public:
  // `origin` is where the file was when it ran, which its links to other files are relative to.
  ElfObject(std::unique_ptr<ElfFile> file, Place origin, CodeKind kind, const Context& context);

  const ElfFile& file() const { return *file_; }
  // The one on this machine, or null.
  const ElfFile* debug_file() const { return local_debug_file().file.get(); }

  const Symbol* function_at(ElfAddress address) const;
  std::vector<const Symbol*> functions() const;
  const Symbol* variable_at(ElfAddress address) const;

  // Those of a downloaded debug file, if one has been read. It never starts a download.
  const ElfSymbols& fullest_symbols() const;

  // Both are null without DWARF.
  const dwarf::DwarfFile* dwarf() const { return dwarf(context_.waits_for_downloads()); }
  const DebugInfo* debug_info() const;

  // Null unless it has Go code.
  const GoTable* go_table() const {
    return go_table_.get([this] { return GoTable::open(*file_); }).get();
  }

  Diagnosis why_no_names() const;
  Diagnosis why_no_lines() const;

 private:
  struct DebugFile {
    std::unique_ptr<ElfFile> file;
    FileSearch search;
  };

  const DebugFile& local_debug_file() const;
  const ElfFile* downloaded_debug_file(bool wait) const;
  const ElfSymbols& local_symbols() const;
  const ElfSymbols* downloaded_symbols() const;
  const dwarf::DwarfFile* dwarf(bool wait) const;
  std::optional<Diagnosis> explain_damage() const;
  Diagnosis explain_missing_debug_file(std::string reason) const;

  std::unique_ptr<ElfFile> file_;
  Place origin_;
  CodeKind kind_;
  const Context& context_;
  Lazy<DebugFile> local_debug_file_;
  Lazy<DebugFile> downloaded_debug_file_;
  Lazy<std::unique_ptr<ElfSymbols>> local_symbols_;
  Lazy<std::unique_ptr<ElfSymbols>> downloaded_symbols_;
  Lazy<std::unique_ptr<dwarf::DwarfFile>> local_dwarf_;
  Lazy<std::unique_ptr<dwarf::DwarfFile>> downloaded_dwarf_;
  Lazy<std::unique_ptr<DebugInfo>> debug_info_;
  Lazy<std::unique_ptr<GoTable>> go_table_;
};

}  // namespace hotline::binary
