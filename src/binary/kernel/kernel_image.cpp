#include "binary/kernel/kernel_image.h"

#include <fmt/format.h>

#include "base/error.h"
#include "binary/cache_layout.h"
#include "binary/debug_file_search.h"
#include "binary/elf/symbol_entries.h"
#include "binary/kernel/running_kernel.h"

namespace hotline::binary {
namespace {

constexpr const char* vmlinux_remedy =
    "name the sampled kernel's uncompressed vmlinux with -k (Debian has it in linux-image-*-dbg)";

std::optional<u64> address_in_vmlinux(const ElfFile& vmlinux, std::string_view name) {
  const SymbolEntries entries(vmlinux, *vmlinux.find_section(".symtab"));
  for (size_t index = 0; index < entries.size() && !name.empty(); ++index) {
    if (entries.name_of(entries[index]) == name) return entries[index].address.value;
  }
  return std::nullopt;
}

// With no build id to compare, any vmlinux will do.
Objection unless_vmlinux_of(const BuildId& id) {
  return [id](const ElfFile& file) -> std::optional<std::string> {
    if (file.find_section(".symtab") == nullptr) return "It has no symbol table";
    return id.empty() ? std::nullopt : unless_build_id_is(id)(file);
  };
}

std::vector<Place> usual_vmlinux_places(const BuildId& id, const Context& context) {
  const Root root = context.files_root();
  const std::string& release = context.machine.os_release;
  std::vector<Place> places = places_by_build_id(id, root, context);
  places.push_back(context.cached_file(id, cache_entry::elf));
  places.push_back({root, "vmlinux"});
  for (const std::string& path : {std::string("/boot/vmlinux"), "/boot/vmlinux-" + release,
                                  "/usr/lib/debug/boot/vmlinux-" + release,
                                  "/usr/lib/debug/boot/vmlinux-" + release + ".debug",
                                  "/lib/modules/" + release + "/build/vmlinux",
                                  "/usr/lib/debug/lib/modules/" + release + "/vmlinux"}) {
    places.push_back({root, path});
  }
  return places;
}

}  // namespace

void check_chosen_vmlinux(const Context& context) {
  if (context.options.vmlinux.empty()) return;
  const BuildId expected = context.machine.live ? running_kernel_build_id() : BuildId();
  FileSearch search;
  if (search.try_place({.path = context.options.vmlinux}, unless_vmlinux_of(expected))) return;
  throw Error("cannot use the vmlinux " + search.searched().front(), vmlinux_remedy);
}

KernelImage::KernelImage(ModuleId id, const std::string& name,
                         std::shared_ptr<const SampledKernel> kernel)
    : KernelCode(id, ModuleKind::kernel, name, name, std::move(kernel)) {}

std::unique_ptr<ElfFile> KernelImage::find_vmlinux(FileSearch& search) const {
  const SymbolOptions& options = context().options;
  const Objection objection = unless_vmlinux_of(build_id());
  if (kernel().identity().is_guest) return nullptr;
  if (!options.vmlinux.empty()) {
    std::unique_ptr<ElfFile> file = search.try_place({.path = options.vmlinux}, objection);
    if (file) return file;
    context().notices.add(Severity::warning, fmt::format("cannot use the vmlinux {}; {}",
                                                         search.searched().back(), vmlinux_remedy));
  }
  if (build_id().empty() || !options.kallsyms.empty()) return nullptr;
  return search.try_each(usual_vmlinux_places(build_id(), context()), objection);
}

KernelCode::FileSource KernelImage::find_file() const {
  FileSearch search;
  std::unique_ptr<ElfFile> file = find_vmlinux(search);
  if (!file) {
    return {
        {.failure = {"no vmlinux of this kernel was found", search.searched(), vmlinux_remedy}}};
  }

  const KernelIdentity& identity = kernel().identity();
  const Place place = file->input().place();
  const std::optional<u64> linked = address_in_vmlinux(*file, identity.anchor);
  const bool can_be_placed = linked && identity.anchor_address != 0;
  const bool is_vouched_for = identity.anchor.empty() && !context().options.vmlinux.empty();
  if (!can_be_placed && !is_vouched_for) {
    search.note(place.describe(), "It is not known where this kernel was loaded");
    return {
        {.failure = {"the kernel's address is not known", search.searched(), "sample as root"}}};
  }
  return {{std::make_unique<ElfObject>(std::move(file), place, CodeKind::kernel, context())},
          can_be_placed ? identity.anchor_address - *linked : 0};
}

KernelCode::ListSource KernelImage::find_in_kallsyms() const {
  const FoundKallsyms& found = kernel().own_functions();
  if (found.is_hidden) {
    context().notices.add(Severity::warning,
                          fmt::format("kernel functions have no names, because {}; {}",
                                      found.failure.reason, found.failure.remedy));
  }
  if (!found.list) return {.failure = found.failure};
  // Code that has no mapping of its own, such as a guest's modules, lands here too.
  const bool is_current = context().machine.live || kernel().identity().is_guest;
  ListSource source{.shift = found.shift};
  for (const auto& [owner, table] : found.list->tables()) {
    if (owner.empty() || (is_current && found.shift == 0)) source.tables.push_back(&table);
  }
  return source;
}

}  // namespace hotline::binary
