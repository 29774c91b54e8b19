#pragma once

#include <map>
#include <memory>
#include <tuple>

#include "binary/kernel/sampled_kernel.h"
#include "binary/module_list.h"

namespace hotline::binary {

// Gives each mapping of one kernel, the host's or a guest's, its module. For the ingesting thread
// alone.
class KernelModules {
 public:
  // Throws Error if the user named an unusable kallsyms or vmlinux.
  KernelModules(ModuleList& modules, const Context& context, bool is_guest);

  ModuleId add(const MappedFile& mapping);
  ModuleId add_symbol(ProcessAddress start, u64 size, std::string_view name);
  // The kernel's image, whether or not a mapping has described it.
  ModuleId image();

 private:
  ModuleId add_image(const MappedFile& mapping);
  const std::shared_ptr<const SampledKernel>& kernel();

  ModuleList& modules_;
  const Context& context_;
  bool is_guest_;
  std::shared_ptr<const Kallsyms> chosen_kallsyms_;
  std::shared_ptr<const SampledKernel> kernel_;
  std::optional<ModuleId> image_;
  size_t images_ = 0;
  std::map<std::tuple<ProcessAddress, u64, std::string>, ModuleId> known_;
};

}  // namespace hotline::binary
