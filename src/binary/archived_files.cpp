#include "binary/archived_files.h"

#include <fmt/format.h>

#include "archive/format.h"
#include "base/error.h"
#include "binary/cache_layout.h"
#include "binary/jit/jit_module.h"
#include "binary/kernel/kernel_code.h"

namespace hotline::binary {
namespace {

std::string member_at(std::string_view path) {
  return fmt::format("{}{}", archive::section::files, path);
}

std::string member_in_cache(const BuildId& id, std::string_view entry) {
  return fmt::format("{}{}", archive::section::cache, path_in_cache(id, entry));
}

void archive_elf(const std::string& member, const ElfFile& file, archive::Writer& archive,
                 std::optional<i64> date = std::nullopt) {
  const InputFile& input = file.input();
  archive.add(member, date.value_or(input.modified_ns().value_or(0)),
              [&](const auto& output) { input.for_each_block(output); });
}

// For what may still grow, or has no size until it is read.
bool archive_as_read(const std::string& member, const Lookup<Descriptor>& file,
                     archive::Writer& archive) {
  const Lookup<std::string> content = file ? read_file(*file) : file.miss();
  if (!content) return false;
  archive.add(member, FileStamp::of(*file).modified_ns,
              [&](const auto& output) { output(bytes_of(*content)); });
  return true;
}

bool archive_jit_files(const JitProcess& process, archive::Writer& archive) {
  const auto add = [&](const Place& place, std::string_view entry, std::string_view path) {
    const BuildId& id = process.cache_id();
    return archive_as_read(id.empty() ? member_at(path) : member_in_cache(id, entry), place.open(),
                           archive);
  };
  const std::optional<Place> map = process.map_place();
  const std::optional<Place> dump = process.dump_place();
  const bool has_map = map && add(*map, cache_entry::jit_map, process.map_path());
  return (dump && add(*dump, cache_entry::jitdump, dump->path)) || has_map;
}

bool archive_kallsyms(const SampledKernel& kernel, archive::Writer& archive) {
  const FoundKallsyms& found = kernel.kallsyms();
  const BuildId& id = kernel.identity().build_id;
  return found.list && !id.empty() && !kernel.identity().is_guest &&
         archive_as_read(member_in_cache(id, cache_entry::kallsyms), open_kallsyms(found.place),
                         archive);
}

void archive_debug_files(const ElfObject& object, archive::Writer& archive) {
  const dwarf::DwarfFile* dwarf = object.dwarf();
  const ElfFile* debug_file = dwarf != nullptr ? &dwarf->file() : object.debug_file();
  if (debug_file != nullptr && debug_file != &object.file() &&
      !object.file().fingerprint().empty()) {
    archive_elf(member_in_cache(object.file().fingerprint(), cache_entry::debug), *debug_file,
                archive);
  }
  if (dwarf == nullptr) return;
  if (const ElfFile* common = dwarf->common_file()) {
    archive_elf(member_in_cache(dwarf::id_of_common_file(dwarf->file()), cache_entry::debug),
                *common, archive);
  }
  for (const ElfFile* split : dwarf->split_files()) {
    archive_elf(member_at(split->input().place().path), *split, archive);
  }
}

}  // namespace

bool add_to_archive(const Module& module, archive::Writer& archive) try {
  if (const auto* jit = dynamic_cast<const JitModule*>(&module)) {
    return archive_jit_files(*jit->process(), archive);
  }
  const auto* kernel_code = dynamic_cast<const KernelCode*>(&module);
  const bool has_kallsyms =
      kernel_code != nullptr && archive_kallsyms(kernel_code->kernel(), archive);
  const auto* elf = dynamic_cast<const ElfModule*>(&module);
  const ElfObject* object = elf != nullptr ? elf->object() : nullptr;
  if (object == nullptr) return has_kallsyms;

  const BuildId id = module.fingerprint();
  const auto entry = module.kind() == ModuleKind::vdso ? cache_entry::vdso : cache_entry::elf;
  archive_elf(id.empty() ? member_at(module.path()) : member_in_cache(id, entry), object->file(),
              archive, module.built_ns());
  archive_debug_files(*object, archive);
  return true;
} catch (const Error& error) {
  throw Error(fmt::format("cannot add {}: {}", module.name(), error.what()), error.remedy());
}

}  // namespace hotline::binary
