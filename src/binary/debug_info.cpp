#include "binary/debug_info.h"

#include <array>
#include <filesystem>
#include <map>

#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "binary/dwarf/dwarf_file.h"
#include "binary/elf/section_image.h"

namespace hotline::binary {
namespace {

// The link to dwz's common file is left out, or libdw would go and open it.
constexpr std::array<std::string_view, 12> libdw_sections{
    ".debug_info",     ".debug_types",    ".debug_str",    ".debug_line",
    ".debug_loc",      ".debug_loclists", ".debug_ranges", ".debug_rnglists",
    ".debug_line_str", ".debug_abbrev",   ".debug_addr",   ".debug_str_offsets"};

// libdw cannot be handed a split unit, but opens one itself, where the compiler put it. It is let
// to do so only if that very path has just proved to be the right regular file.
bool libdw_may_open_split_unit(const dwarf::DwarfFile& file, const dwarf::Unit& skeleton) {
  const ElfFile* split = file.split_file_of(skeleton);
  const dwarf::UnitRoot& root = skeleton.root();
  return split != nullptr && split->input().place().root.is_ours() && split->input().open() &&
         split->input().place().path ==
             std::filesystem::path(root.compilation_folder) / root.split_file;
}

// libdw maps that file, and would die of SIGBUS once it shrank. So a copy takes the mapping's
// place.
bool replace_mapping_with_copy(Dwarf* split, const InputFile& file) {
  size_t size = 0;
  char* const mapping = elf_rawfile(dwarf_getelf(split), &size);
  const bool is_mapped =
      mapping != nullptr && reinterpret_cast<uintptr_t>(mapping) % getpagesize() == 0;
  if (!is_mapped || size != file.size()) return false;
  constexpr int flags = MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS;
  if (mmap(mapping, size, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED) return false;
  try {
    file.read_into(0, {reinterpret_cast<u8*>(mapping), size});
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

struct DebugInfo::Handles {
  struct LibdwFile {
    explicit LibdwFile(const ElfFile& file)
        : image(file, libdw_sections),
          handle(dwarf_begin_elf(image.handle(), DWARF_C_READ, nullptr), dwarf_end) {}

    SectionImage image;
    std::unique_ptr<Dwarf, decltype(&dwarf_end)> handle;
  };

  std::optional<LibdwFile> common;
  std::optional<LibdwFile> own;
  std::map<const dwarf::Unit*, std::optional<Dwarf_Die>> split_roots;
};

DebugInfo::DebugInfo(const dwarf::DwarfFile& file)
    : file_(file), handles_(std::make_unique<Handles>()) {
  Dwarf* own = handles_->own.emplace(file.file()).handle.get();
  if (own != nullptr && file.common_file() != nullptr) {
    dwarf_setalt(own, handles_->common.emplace(*file.common_file()).handle.get());
  }
}

DebugInfo::~DebugInfo() = default;

Dwarf* DebugInfo::Session::dwarf() const { return info_.handles_->own->handle.get(); }

std::optional<Dwarf_Die> DebugInfo::Session::root_of(const dwarf::Unit* unit) const {
  Dwarf_Die root;
  if (unit == nullptr || dwarf_offdie(dwarf(), unit->first_entry(), &root) == nullptr) {
    return std::nullopt;
  }
  if (unit->root().split_file.empty()) return root;
  const auto [known, is_new] = info_.handles_->split_roots.try_emplace(unit);
  if (!is_new) return known->second;
  Dwarf_Die split;
  const bool found =
      libdw_may_open_split_unit(info_.file_, *unit) &&
      dwarf_cu_info(root.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr) == 0 &&
      split.addr != nullptr &&
      replace_mapping_with_copy(dwarf_cu_getdwarf(split.cu),
                                info_.file_.split_file_of(*unit)->input());
  if (found) known->second = split;
  return known->second;
}

std::optional<Dwarf_Die> DebugInfo::Session::unit_at(ElfAddress address) const {
  return root_of(info_.file_.entries_at(address).unit);
}

std::vector<Dwarf_Die> DebugInfo::Session::units() const {
  std::vector<Dwarf_Die> roots;
  for (const dwarf::Unit* unit : info_.file_.units_with_code()) {
    if (const std::optional<Dwarf_Die> root = root_of(unit)) roots.push_back(*root);
  }
  return roots;
}

std::vector<Dwarf_Die> DebugInfo::Session::scopes_at(ElfAddress address) const {
  const dwarf::DwarfFile::Entries entries = info_.file_.entries_at(address);
  const std::optional<Dwarf_Die> root = root_of(entries.unit);
  if (!root) return {};
  std::vector<Dwarf_Die> scopes;
  for (const u64 entry : entries.scopes) {
    if (dwarf_offdie(dwarf_cu_getdwarf(root->cu), entry, &scopes.emplace_back()) == nullptr) {
      return {};
    }
  }
  return scopes;
}

}  // namespace hotline::binary
