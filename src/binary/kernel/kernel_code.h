#pragma once

#include <memory>

#include "binary/elf_module.h"
#include "binary/kernel/sampled_kernel.h"

namespace hotline::binary {

// The kernel's image or one of its modules. Names come from its ELF file where that is at hand,
// and else from kallsyms. Addresses are those of the source that is used; offsets, as sampled.
class KernelCode : public ElfModule {
 public:
  Architecture architecture() const override { return context().machine.architecture; }
  std::optional<ElfAddress> address_of(FileOffset offset) const override;
  std::optional<FileOffset> offset_of(ElfAddress address) const override;
  const Symbol* function_at(ElfAddress address) const override;
  std::vector<const Symbol*> functions() const override;
  Lookup<ByteBuffer> read_code(ElfAddress start, u64 size) const override;
  std::optional<Diagnosis> why_no_names() const override;

  const SampledKernel& kernel() const { return *kernel_; }

 protected:
  // `shift` is what to take from a sampled address to get one of the source.
  struct FileSource {
    FoundObject found;
    u64 shift = 0;
  };
  struct ListSource {
    std::vector<const SymbolTable*> tables;
    u64 shift = 0;
    Diagnosis failure;  // Where there are no tables.
  };

  KernelCode(ModuleId id, ModuleKind kind, std::string name, std::string path,
             std::shared_ptr<const SampledKernel> kernel);

  virtual FileSource find_file() const = 0;
  virtual ListSource find_in_kallsyms() const = 0;
  // The sampled boot is still running, and has this code where it was.
  virtual bool is_unchanged_in_memory() const = 0;

 private:
  const FoundObject& found() const override { return file_source().found; }
  const FileSource& file_source() const;
  const ListSource& list_source() const;
  u64 shift() const;

  std::shared_ptr<const SampledKernel> kernel_;
  Lazy<FileSource> file_source_;
  Lazy<ListSource> list_source_;
};

}  // namespace hotline::binary
