#include "binary/kernel/loadable_module.h"

#include <algorithm>

#include <fmt/format.h>

#include "binary/cache_layout.h"
#include "binary/debug_file_search.h"
#include "binary/kernel/running_kernel.h"

namespace hotline::binary {
namespace {

constexpr u64 module_alignment = 4096;

// A live run's path is only a name, "[ext4]", and stays whole.
std::string without_compression_suffix(const std::string& path) {
  constexpr std::string_view extension = ".ko";
  const size_t found = path.rfind(extension);
  return found == std::string::npos ? path : path.substr(0, found + extension.size());
}

}  // namespace

std::optional<std::string> kernel_module_name(std::string_view path) {
  if (path.starts_with('[')) return std::string(path);
  const std::string_view file = base_name(path);
  const size_t suffix = file.rfind(".ko");
  if (suffix == std::string_view::npos) return std::nullopt;
  std::string name = fmt::format("[{}]", file.substr(0, suffix));
  std::ranges::replace(name, '-', '_');
  return name;
}

LoadableModule::LoadableModule(ModuleId id, std::string name, const MappedFile& mapping,
                               std::shared_ptr<const SampledKernel> kernel)
    : KernelCode(id, ModuleKind::kernel_module, std::move(name), std::string(mapping.path),
                 std::move(kernel)),
      start_(mapping.start),
      build_id_(mapping.build_id) {
  if (context().machine.live && build_id_.empty()) build_id_ = running_module_build_id(bare_name());
}

std::string_view LoadableModule::bare_name() const {
  return std::string_view(name()).substr(1, name().size() - 2);
}

KernelCode::FileSource LoadableModule::find_file() const {
  FileSearch search;
  const Place origin{context().files_root(), without_compression_suffix(path())};
  std::unique_ptr<ElfFile> file;
  if (!build_id_.empty() && start_.value != 0) {
    std::vector<Place> places{context().cached_file(build_id_, cache_entry::elf)};
    if (path().starts_with('/')) places.push_back(origin);
    std::ranges::copy(places_by_build_id(build_id_, origin.root, context()),
                      std::back_inserter(places));
    file = search.try_each(places, unless_build_id_is(build_id_));
  }
  if (!file) {
    return {{.failure = {"the module's file was not found", search.searched(),
                         "install the kernel's debug package"}}};
  }
  return {{std::make_unique<ElfObject>(std::move(file), origin, CodeKind::kernel, context())},
          start_.value};
}

// Each load puts a module somewhere else, whether or not the kernel has moved. Its first function
// is on its first page, which tells by how much.
KernelCode::ListSource LoadableModule::find_in_kallsyms() const {
  const FoundKallsyms& found = kernel().kallsyms();
  if (!found.list) return {.failure = found.failure};
  if (const SymbolTable* table = found.list->functions_of(bare_name())) {
    const u64 listed_start = align_down(table->all().front().start.value, module_alignment);
    const u64 shift = align_down(start_.value, module_alignment) - listed_start;
    const bool can_compare_builds = found.is_running_kernel && !build_id_.empty();
    const bool is_same = can_compare_builds ? build_id_ == running_module_build_id(bare_name())
                                            : shift == 0 && found.shift == 0;
    if (is_same && start_.value != 0) return {.tables = {table}, .shift = shift};
  }
  return {.failure = {"kallsyms does not list the module as it was when sampled",
                      {},
                      "name a copy of /proc/kallsyms from that time with --kallsyms"}};
}

bool LoadableModule::is_unchanged_in_memory() const {
  const ListSource listed = find_in_kallsyms();
  return !listed.tables.empty() && listed.shift == 0;
}

}  // namespace hotline::binary
