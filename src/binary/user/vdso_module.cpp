#include "binary/user/vdso_module.h"

#include <algorithm>

#include <fmt/format.h>
#include <link.h>
#include <sys/auxv.h>

#include "binary/cache_layout.h"

namespace hotline::binary {
namespace {

constexpr u64 largest_vdso = 1 << 20;

std::unique_ptr<InputFile> our_own_vdso() {
  const auto* start = reinterpret_cast<const u8*>(getauxval(AT_SYSINFO_EHDR));
  size_t size = 0;
  if (start != nullptr) {
    const auto header = load<ElfW(Ehdr)>(start);
    size = header.e_shoff + size_t{header.e_shnum} * header.e_shentsize;
  }
  return std::make_unique<InputFile>("the running kernel's vdso", Blob::copy_of({start, size}));
}

std::unique_ptr<InputFile> vdso_of_process(const MappedFile& mapping) {
  const std::string path = fmt::format("/proc/{}/mem", mapping.pid);
  ByteBuffer image(std::min(mapping.size, largest_vdso));
  const Lookup<Descriptor> memory = open_regular_file(path);
  image.resize(memory ? read_at(*memory, mapping.start.value, image) : 0);
  return std::make_unique<InputFile>(path, Blob::copy_of(image));
}

}  // namespace

VdsoModule::VdsoModule(ModuleId id, const MappedFile& mapping, const Context& context)
    : ElfModule(id, ModuleKind::vdso, "[vdso]", "[vdso]", context),
      recorded_id_(mapping.build_id),
      is_64_bit_(is_64_bit(mapping)) {
  if (!context.machine.live || is_64_bit_ == (sizeof(void*) == 8)) return;
  const auto any_file = [](const ElfFile& /*file*/) { return std::nullopt; };
  if (auto file = FileSearch().try_input(vdso_of_process(mapping), any_file)) {
    found_.get([&] { return adopt(std::move(file)); });
  }
}

BuildId VdsoModule::build_id() const {
  return object() != nullptr ? object()->file().build_id() : recorded_id_;
}

std::optional<ElfAddress> VdsoModule::address_of(FileOffset offset) const {
  return object() != nullptr ? object()->file().address_of(offset) : std::nullopt;
}

std::optional<FileOffset> VdsoModule::offset_of(ElfAddress address) const {
  return object() != nullptr ? object()->file().offset_of(address) : std::nullopt;
}

const FoundObject& VdsoModule::found() const {
  return found_.get([this] { return search_for_image(); });
}

FoundObject VdsoModule::search_for_image() const {
  const Objection objection = [this](const ElfFile& file) -> std::optional<std::string> {
    if (file.is_64_bit() != is_64_bit_) return "It is for processes of another word size";
    if (!recorded_id_.empty()) return unless_build_id_is(recorded_id_)(file);
    if (!context().has_local_release()) return "The recording is from another kernel";
    return std::nullopt;
  };
  FileSearch search;
  std::unique_ptr<ElfFile> file = search.try_input(our_own_vdso(), objection);
  if (!file && !recorded_id_.empty()) {
    file = search.try_place(context().cached_file(recorded_id_, cache_entry::vdso), objection);
  }
  if (file) return adopt(std::move(file));
  return {.failure = {"the sampled kernel's vdso is not at hand", search.searched(),
                      "copy ~/.debug from the sampled machine"}};
}

FoundObject VdsoModule::adopt(std::unique_ptr<ElfFile> file) const {
  return {std::make_unique<ElfObject>(std::move(file), Place{context().files_root(), path()},
                                      CodeKind::vdso, context())};
}

}  // namespace hotline::binary
