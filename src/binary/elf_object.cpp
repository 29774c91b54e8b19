#include "binary/elf_object.h"

#include "binary/debug_file_search.h"

namespace hotline::binary {

ElfObject::ElfObject(std::unique_ptr<ElfFile> file, Place origin, CodeKind kind,
                     const Context& context)
    : file_(std::move(file)), origin_(std::move(origin)), kind_(kind), context_(context) {}

ElfObject::~ElfObject() = default;

const ElfObject::LocalDebugFile& ElfObject::local_debug_file() const {
  return local_debug_file_.get([this] {
    LocalDebugFile found;
    if (!has_dwarf(*file_)) found.file = find_debug_file(*file_, origin_, context_, found.search);
    return found;
  });
}

const ElfFile* ElfObject::debug_file() const { return local_debug_file().file.get(); }

const ElfSymbols& ElfObject::symbols() const {
  return *symbols_.get(
      [this] { return std::make_unique<ElfSymbols>(*file_, debug_file(), kind_); });
}

Diagnosis ElfObject::why_no_names() const {
  return {"the file is stripped", local_debug_file().search.searched(),
          "install its debug package"};
}

}  // namespace hotline::binary
