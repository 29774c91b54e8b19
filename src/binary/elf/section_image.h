#pragma once

#include <span>
#include <string_view>

#include <libelf.h>

#include "binary/elf_file.h"

namespace hotline::binary {

// A libelf handle for libdw, over a small ELF file in memory that holds some of a file's sections,
// inflated and at their addresses. libdw so never maps a file that may shrink, and needs to know
// no compression. Like any libelf handle, it is for one thread at a time.
class SectionImage {
 public:
  // Sections that the file lacks are left out.
  SectionImage(const ElfFile& file, std::span<const std::string_view> section_names);
  SectionImage(const SectionImage&) = delete;
  SectionImage& operator=(const SectionImage&) = delete;
  ~SectionImage();

  Elf* handle() const { return handle_; }

 private:
  Blob image_;
  Elf* handle_;
};

}  // namespace hotline::binary
