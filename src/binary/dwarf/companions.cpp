#include "binary/dwarf/companions.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include <dwarf.h>

#include "base/error.h"
#include "base/parallel.h"
#include "binary/debug_file_search.h"

namespace hotline::binary::dwarf {
namespace {

struct CommonLink {
  std::string path;
  BuildId id;
};

// GNU's link is a path and a build id. DWARF 5's has a header and a checksum, and the file that
// it names has the same section, with no path.
std::optional<CommonLink> common_link_of(const ElfFile& file) try {
  if (ByteCursor gnu(file.bytes_of(".gnu_debugaltlink")); !gnu.at_end()) {
    return CommonLink{std::string(gnu.read_c_string()), BuildId(gnu.rest())};
  }
  ByteCursor standard(file.bytes_of(".debug_sup"));
  if (standard.at_end()) return std::nullopt;
  standard.skip(3);
  return CommonLink{std::string(standard.read_c_string()),
                    BuildId(standard.take(standard.read_uleb128()))};
} catch (const Malformed& error) {
  file.note_damage("the link to the common debug file", error.what());
  return std::nullopt;
}

// A relative link starts from where the file really is, not from its .build-id symlink.
std::string real_folder_of(const Place& place) {
  std::error_code failure;
  const auto real = place.root.is_ours() ? std::filesystem::canonical(place.path, failure) : "";
  return real.empty() ? place.folder() : real.parent_path().string() + "/";
}

// .debug_cu_index is a hash table from a unit's id to a row, and two tables that give each row's
// offset and size in each section.
std::optional<Sections> sections_in_package(const ElfFile& package, u64 id) {
  ByteCursor index(package.bytes_of(".debug_cu_index"));
  const bool is_dwarf_5 = index.read<u16>() == 5;
  index.skip(2);
  const u64 columns = index.read<u32>();
  const u64 rows = index.read<u32>();
  const u32 slots = index.read<u32>();
  const auto ids = index.read_array<u64>(slots);
  const auto row_numbers = index.read_array<u32>(slots);
  const auto kinds = index.read_array<u32>(columns);
  const auto offsets = index.read_array<u32>(rows * columns);
  const auto sizes = index.read_array<u32>(rows * columns);
  for (u32 slot = 0; slot < slots; ++slot) {
    const u64 row = u64{row_numbers[slot]} - 1;
    if (ids[slot] != id || row >= rows) continue;
    Sections sections = read_unit_sections(package, ".dwo");
    for (u64 column = 0; column < columns; ++column) {
      const auto narrow = [&](Bytes& section) {
        ByteCursor cursor(section);
        cursor.seek(offsets[row * columns + column]);
        section = cursor.take(sizes[row * columns + column]);
      };
      if (kinds[column] == DW_SECT_INFO) narrow(sections.info);
      if (kinds[column] == DW_SECT_ABBREV) narrow(sections.abbreviations);
      if (kinds[column] == DW_SECT_STR_OFFSETS) narrow(sections.string_offsets);
      if (kinds[column] == DW_SECT_RNGLISTS && is_dwarf_5) narrow(sections.range_lists);
    }
    return sections;
  }
  return std::nullopt;
}

// Fills in `split` if the sections hold the skeleton's unit.
bool take_split_unit(Sections sections, const Unit& skeleton, SplitUnit& split) {
  sections.addresses = skeleton.set().sections().addresses;
  sections.ranges = skeleton.set().sections().ranges;
  split.units = std::make_unique<UnitSet>(sections, &skeleton);
  for (const Unit& unit : split.units->units()) {
    if (unit.root().split_id == skeleton.root().split_id) split.unit = &unit;
  }
  return split.unit != nullptr;
}

}  // namespace

Sections read_unit_sections(const ElfFile& file, std::string_view suffix) {
  constexpr std::array<std::pair<std::string_view, Bytes Sections::*>, 8> parts{{
      {".debug_info", &Sections::info},
      {".debug_str", &Sections::strings},
      {".debug_ranges", &Sections::ranges},
      {".debug_rnglists", &Sections::range_lists},
      {".debug_abbrev", &Sections::abbreviations},
      {".debug_str_offsets", &Sections::string_offsets},
      {".debug_addr", &Sections::addresses},
      {".debug_line_str", &Sections::line_strings},
  }};
  Sections sections;
  parallel_for(parts.size(), [&](size_t index, size_t /*worker*/) {
    const auto& [name, member] = parts[index];
    sections.*member = file.bytes_of(std::string(name).append(suffix));
  });
  return sections;
}

CommonFile find_common_file(const ElfFile& file, const Place& origin, const Context& context) {
  const std::optional<CommonLink> link = common_link_of(file);
  if (!link || link->path.empty()) return {};
  const Place& home = file.input().place();
  std::vector<Place> places{{home.root, link->path}};
  if (!link->path.starts_with('/')) {
    places = {{home.root, real_folder_of(home) + link->path},
              {origin.root, origin.folder() + link->path}};
  }
  std::ranges::copy(places_by_build_id(link->id, origin.root, context), std::back_inserter(places));
  const Objection objection = [&](const ElfFile& candidate) {
    const std::optional<CommonLink> own = common_link_of(candidate);
    const bool has_same_checksum = own && own->path.empty() && own->id == link->id;
    return has_same_checksum ? std::nullopt : unless_build_id_is(link->id)(candidate);
  };
  CommonFile common{.is_needed = true};
  common.file = common.search.try_each(places, objection);
  if (!common.file) {
    common.file = context.downloads.fetch(Wanted::debug_file, link->id, base_name(link->path),
                                          objection, common.search);
  }
  return common;
}

BuildId id_of_common_file(const ElfFile& file) {
  return common_link_of(file).value_or(CommonLink()).id;
}

std::unique_ptr<ElfFile> find_package(const Place& origin) {
  return FileSearch().try_place({origin.root, origin.path + ".dwp"},
                                [](const ElfFile& file) -> std::optional<std::string> {
                                  if (file.find_section(".debug_cu_index") != nullptr) return {};
                                  return "It has no index";
                                });
}

SplitUnit find_split_unit(const Unit& skeleton, const ElfFile* package, const Place& origin) {
  const UnitRoot& root = skeleton.root();
  SplitUnit split;
  if (package != nullptr) {
    const std::optional<Sections> sections = sections_in_package(*package, root.split_id);
    if (sections && take_split_unit(*sections, skeleton, split)) return split;
  }
  const std::string as_built = std::filesystem::path(root.compilation_folder) / root.split_file;
  const std::string beside = origin.folder().append(base_name(root.split_file));
  split.file = split.search.try_each(
      {{origin.root, as_built}, {origin.root, beside}},
      [&](const ElfFile& file) -> std::optional<std::string> {
        if (take_split_unit(read_unit_sections(file, ".dwo"), skeleton, split)) return std::nullopt;
        return "Another build (its DWO id differs)";
      });
  if (!split.file) split.unit = nullptr;
  return split;
}

}  // namespace hotline::binary::dwarf
