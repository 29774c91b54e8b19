#pragma once

#include "binary/kernel/kernel_code.h"

namespace hotline::binary {

// Throws Error unless -k names a file that names can be taken from.
void check_chosen_vmlinux(const Context& context);

// The kernel itself, without its modules.
class KernelImage : public KernelCode {
 public:
  KernelImage(ModuleId id, const std::string& name, std::shared_ptr<const SampledKernel> kernel);

  BuildId build_id() const override { return kernel().identity().build_id; }

 private:
  FileSource find_file() const override;
  ListSource find_in_kallsyms() const override;
  bool is_unchanged_in_memory() const override { return true; }
  std::unique_ptr<ElfFile> find_vmlinux(FileSearch& search) const;
};

}  // namespace hotline::binary
