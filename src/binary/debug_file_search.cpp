#include "binary/debug_file_search.h"

#include <algorithm>

#include <fmt/format.h>
#include <libdeflate.h>

#include "binary/cache_layout.h"

namespace hotline::binary {
namespace {

constexpr std::string_view debug_folder = "/usr/lib/debug";

struct DebugLink {
  std::string_view name;
  u32 checksum = 0;
};

std::optional<DebugLink> debug_link_of(const ElfFile& file) {
  const Bytes content = file.bytes_of(".gnu_debuglink");
  const std::string_view name = string_at(content, 0);
  const u64 checksum_offset = align_up(name.size() + 1, 4);
  if (name.empty() || checksum_offset + sizeof(u32) > content.size()) return std::nullopt;
  return DebugLink{name, load<u32>(&content[checksum_offset])};
}

u32 checksum_of(const InputFile& file) {
  u32 checksum = 0;
  file.for_each_block(
      [&](Bytes block) { checksum = libdeflate_crc32(checksum, block.data(), block.size()); });
  return checksum;
}

Objection unless_it_completes(const ElfFile& file, const std::optional<DebugLink>& link) {
  return [&file, link](const ElfFile& candidate) -> std::optional<std::string> {
    if (!file.build_id().empty()) {
      if (auto objection = unless_build_id_is(file.build_id())(candidate)) return objection;
    } else if (!link || checksum_of(candidate.input()) != link->checksum) {
      return "Another build (its checksum differs)";
    }
    const bool adds_symbols =
        file.find_section(".symtab") == nullptr && candidate.find_section(".symtab") != nullptr;
    if (!has_dwarf(candidate) && !adds_symbols) return "It has no debug information";
    return std::nullopt;
  };
}

}  // namespace

bool has_dwarf(const ElfFile& file) { return file.find_section(".debug_line") != nullptr; }

std::vector<Place> places_by_build_id(const BuildId& id, const Root& root, const Context& context) {
  if (id.empty()) return {};
  const std::string path = fmt::format("{}/{}.debug", debug_folder, build_id_link(id));
  std::vector<Place> places{{root, path}};
  if (!root.is_ours()) places.push_back({.path = path});
  places.push_back(context.cached_file(id, cache_entry::debug));
  return places;
}

std::unique_ptr<ElfFile> find_debug_file(const ElfFile& file, const Place& origin,
                                         const Context& context, FileSearch& search) {
  std::vector<Place> places = places_by_build_id(file.build_id(), origin.root, context);
  const std::optional<DebugLink> link = debug_link_of(file);
  if (link && file.build_id().empty() && !file.fingerprint().empty()) {
    places.push_back(context.cached_file(file.fingerprint(), cache_entry::debug));
  }
  if (link) {
    const std::string folder = origin.folder();
    for (const std::string& prefix :
         {folder, folder + ".debug/", std::string(debug_folder) + folder}) {
      places.push_back({origin.root, prefix + std::string(link->name)});
    }
  }
  const Objection objection = unless_it_completes(file, link);
  std::unique_ptr<ElfFile> found = search.try_each(places, objection);
  if (found || file.build_id().empty() || !origin.path.starts_with('/')) return found;

  // Long shots, not worth listing. The last is for when the cache holds a stripped copy.
  const std::string mirrored = std::string(debug_folder) + origin.path;
  return FileSearch().try_each(
      {{origin.root, mirrored}, {origin.root, mirrored + ".debug"}, origin}, objection);
}

}  // namespace hotline::binary
