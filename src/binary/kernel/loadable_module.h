#pragma once

#include "binary/kernel/kernel_code.h"

namespace hotline::binary {

// "[nvme_core]" for "/lib/modules/…/nvme-core.ko.xz". Nothing if the path is not a module's.
std::optional<std::string> kernel_module_name(std::string_view path);

// A .ko file in the kernel.
class LoadableModule : public KernelCode {
 public:
  LoadableModule(ModuleId id, std::string name, const MappedFile& mapping,
                 std::shared_ptr<const SampledKernel> kernel);

  BuildId build_id() const override { return build_id_; }

 private:
  FileSource find_file() const override;
  ListSource find_in_kallsyms() const override;
  bool is_unchanged_in_memory() const override;
  std::string_view bare_name() const;

  ProcessAddress start_;
  BuildId build_id_;
};

}  // namespace hotline::binary
