#include "binary/kernel/kernel_modules.h"

#include <fmt/format.h>

#include "base/error.h"
#include "binary/kernel/kernel_image.h"
#include "binary/kernel/loadable_module.h"
#include "binary/kernel/running_kernel.h"
#include "binary/simple_modules.h"

namespace hotline::binary {
namespace {

constexpr std::string_view host_image_name = "[kernel.kallsyms]";
constexpr std::string_view guest_image_name = "[guest.kernel.kallsyms]";

std::shared_ptr<const Kallsyms> read_chosen_kallsyms(const std::string& path) {
  if (path.empty()) return nullptr;
  const auto refuse = [&](std::string_view reason) {
    return Error(fmt::format("cannot use the kallsyms {}: {}", path, reason),
                 "copy /proc/kallsyms as root on the sampled machine");
  };
  const Lookup<std::string> text = read_file(path);
  if (!text) throw refuse(text.miss().reason);
  auto list = std::make_shared<const Kallsyms>(*text);
  if (list->is_hidden()) throw refuse("its addresses are all zero");
  if (list->tables().empty()) throw refuse("it lists no functions");
  return list;
}

// A BPF program or a trampoline, which a record has named.
class GeneratedKernelCode : public OneFunctionModule {
 public:
  GeneratedKernelCode(ModuleId id, const Symbol& function, const Context& context)
      : OneFunctionModule(id, ModuleKind::kernel_module, std::string(function.linkage_name),
                          std::string(function.linkage_name), function),
        context_(context) {}

  Architecture architecture() const override { return context_.machine.architecture; }

  Lookup<ByteBuffer> read_code(ElfAddress start, u64 size) const override {
    if (context_.machine.live) return read_running_kernel(start.value, size);
    return Miss{"the kernel generated this code, and recordings do not keep it"};
  }

 private:
  const Context& context_;
};

}  // namespace

KernelModules::KernelModules(ModuleList& modules, const Context& context, bool is_guest)
    : modules_(modules),
      context_(context),
      is_guest_(is_guest),
      chosen_kallsyms_(read_chosen_kallsyms(is_guest ? context.options.guest_kallsyms
                                                     : context.options.kallsyms)) {
  if (!is_guest) check_chosen_vmlinux(context);
}

ModuleId KernelModules::add(const MappedFile& mapping) {
  const auto [entry, is_new] =
      known_.try_emplace({mapping.start, mapping.offset.value, std::string(mapping.path)});
  if (!is_new) return entry->second;
  const bool is_image = mapping.path.starts_with("[kernel.") || mapping.path.starts_with("[guest.");
  if (std::optional<std::string> name = kernel_module_name(mapping.path); name && !is_image) {
    entry->second = modules_.add<LoadableModule>(std::move(*name), mapping, kernel()).id();
  } else if (is_image || mapping.path.find("vmlinux") != std::string_view::npos) {
    entry->second = add_image(mapping);
  } else {
    entry->second = add_symbol(mapping.start, mapping.size, mapping.path);
  }
  return entry->second;
}

ModuleId KernelModules::add_symbol(ProcessAddress start, u64 size, std::string_view name) {
  const auto [entry, is_new] = known_.try_emplace({start, size, std::string(name)});
  if (is_new) {
    const Symbol function{ElfAddress(start.value), size, name};
    entry->second = modules_.add<GeneratedKernelCode>(function, context_).id();
  }
  return entry->second;
}

ModuleId KernelModules::image() {
  if (!image_) {
    const std::string name(is_guest_ ? guest_image_name : host_image_name);
    image_ = modules_.add<KernelImage>(name, kernel()).id();
  }
  return *image_;
}

// The path is "[kernel.kallsyms]_text", and the offset is the address of that symbol.
ModuleId KernelModules::add_image(const MappedFile& mapping) {
  // Each may read its own copy of kallsyms. Guests all share the one that the user names.
  constexpr size_t most_images = 16;
  if (!is_guest_ && ++images_ > most_images) {
    throw Malformed(
        fmt::format("the kernel is mapped more than {} times, which is the limit", most_images));
  }
  KernelIdentity identity{.is_guest = is_guest_, .build_id = mapping.build_id};
  if (const size_t bracket = mapping.path.find(']'); bracket != std::string_view::npos) {
    identity.anchor = mapping.path.substr(bracket + 1);
    identity.anchor_address = mapping.offset.value;
  }
  auto described = std::make_shared<SampledKernel>(std::move(identity), chosen_kallsyms_, context_);
  if (!image_) described->start_reading_kallsyms();
  kernel_ = std::move(described);
  image_.reset();
  return image();
}

const std::shared_ptr<const SampledKernel>& KernelModules::kernel() {
  if (!kernel_) {
    kernel_ = std::make_shared<const SampledKernel>(KernelIdentity{.is_guest = is_guest_},
                                                    chosen_kallsyms_, context_);
  }
  return kernel_;
}

}  // namespace hotline::binary
