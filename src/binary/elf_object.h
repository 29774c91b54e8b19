#pragma once

#include <memory>

#include "binary/context.h"
#include "binary/elf/elf_symbols.h"
#include "binary/file_search.h"

namespace hotline::binary {

// An ELF file that is known to be the one that ran, with its debug file, symbols and DWARF, each
// found or read on first use. Any thread may call.
class ElfObject {
 public:
  // `origin` is where the file was when it ran, which its links to other files are relative to.
  ElfObject(std::unique_ptr<ElfFile> file, Place origin, CodeKind kind, const Context& context);
  ~ElfObject();

  const ElfFile& file() const { return *file_; }
  const ElfFile* debug_file() const;
  const ElfSymbols& symbols() const;

  Diagnosis why_no_names() const;

 private:
  struct LocalDebugFile {
    std::unique_ptr<ElfFile> file;
    FileSearch search;
  };

  const LocalDebugFile& local_debug_file() const;

  std::unique_ptr<ElfFile> file_;
  Place origin_;
  CodeKind kind_;
  const Context& context_;
  Lazy<LocalDebugFile> local_debug_file_;
  Lazy<std::unique_ptr<ElfSymbols>> symbols_;
};

}  // namespace hotline::binary
