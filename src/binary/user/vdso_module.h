#pragma once

#include "binary/elf_module.h"

namespace hotline::binary {

// The library that the kernel maps into every process. It is no file, but all processes of one
// word size on one kernel have the same, so our own can stand for theirs.
class VdsoModule : public ElfModule {
 public:
  VdsoModule(ModuleId id, const MappedFile& mapping, const Context& context);

  static bool is_64_bit(const MappedFile& mapping) { return mapping.start.value >> 32 != 0; }

  BuildId build_id() const override;
  std::optional<ElfAddress> address_of(FileOffset offset) const override;
  std::optional<FileOffset> offset_of(ElfAddress address) const override;

 private:
  const FoundObject& found() const override;
  FoundObject search_for_image() const;
  FoundObject adopt(std::unique_ptr<ElfFile> file) const;

  BuildId recorded_id_;
  bool is_64_bit_;
  Lazy<FoundObject> found_;
};

}  // namespace hotline::binary
