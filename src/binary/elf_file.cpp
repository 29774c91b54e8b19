#include "binary/elf_file.h"

#include <algorithm>
#include <new>

#include <fmt/format.h>
#include <xxhash.h>

#include "base/byte_cursor.h"
#include "base/elf_machine.h"
#include "base/error.h"
#include "binary/elf/classes.h"
#include "binary/elf/inflate.h"
#include "binary/elf/relocations.h"

namespace hotline::binary {
namespace {

constexpr u64 largest_note_area = 1 << 16;
constexpr u64 largest_section_name_table = 1 << 24;

constexpr u64 largest_digested_file = u64{4} << 30;

BuildId digest_of(const InputFile& file) try {
  if (file.size() > largest_digested_file) return {};
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  XXH3_128bits_reset(state.get());
  file.for_each_block(
      [&](Bytes block) { XXH3_128bits_update(state.get(), block.data(), block.size()); });
  XXH128_canonical_t digest;
  XXH128_canonicalFromHash(&digest, XXH3_128bits_digest(state.get()));
  return BuildId(digest.digest);
} catch (const Error&) {
  return {};
}

}  // namespace

bool Section::is_code() const { return (flags & SHF_EXECINSTR) != 0 && (flags & SHF_ALLOC) != 0; }

ElfFile::ElfFile(std::unique_ptr<InputFile> input) : input_(std::move(input)) {
  const Blob start = input_->read(0, std::min<u64>(EI_NIDENT, input_->size()));
  const Bytes identity = start.bytes();
  if (identity.size() < EI_NIDENT || !text_of(identity).starts_with(ELFMAG)) {
    throw Malformed("Not an ELF file");
  }
  if (identity[EI_DATA] != host_byte_order) throw Malformed("An ELF file of the other byte order");
  is_64_bit_ = identity[EI_CLASS] == ELFCLASS64;
  is_64_bit_ ? read_headers<Elf64Class>() : read_headers<Elf32Class>();
  contents_ = std::vector<Lazy<Blob>>(sections_.size());
  if (is_relocatable_) lay_out_module_code();
}

template <typename Class>
void ElfFile::read_headers() {
  using FileHeader = typename Class::FileHeader;
  const auto header = load<FileHeader>(input_->read(0, sizeof(FileHeader)).bytes().data());
  machine_ = header.e_machine;
  entry_ = ElfAddress(header.e_entry);
  is_relocatable_ = header.e_type == ET_REL;
  // A program runs without sections, so losing them leaves the rest of use.
  try {
    read_sections<Class>(header);
  } catch (const Error& error) {
    sections_.clear();
    note_damage("the section table", error.what());
  }
  read_segments<Class>(header);
}

template <typename Class>
void ElfFile::read_segments(const typename Class::FileHeader& header) {
  using SegmentHeader = typename Class::SegmentHeader;
  const Blob table = input_->read(header.e_phoff, header.e_phnum * sizeof(SegmentHeader));
  for (const SegmentHeader entry : PackedArray<SegmentHeader>(table.bytes())) {
    if (entry.p_type == PT_NOTE) find_build_id(entry.p_offset, entry.p_filesz);
    if (entry.p_type != PT_LOAD) continue;
    segments_.push_back({FileOffset(entry.p_offset), ElfAddress(entry.p_vaddr), entry.p_filesz,
                         entry.p_memsz, (entry.p_flags & PF_X) != 0});
  }
}

template <typename Class>
void ElfFile::read_sections(const typename Class::FileHeader& header) {
  using SectionHeader = typename Class::SectionHeader;
  if (header.e_shnum == 0) return;
  const Blob table = input_->read(header.e_shoff, header.e_shnum * sizeof(SectionHeader));
  const PackedArray<SectionHeader> entries(table.bytes());
  if (header.e_shstrndx >= entries.size()) throw Malformed("It has no names");
  const SectionHeader names = entries[header.e_shstrndx];
  section_names_ =
      input_->read(names.sh_offset, std::min<u64>(names.sh_size, largest_section_name_table));
  sections_.reserve(entries.size());
  for (const SectionHeader entry : entries) {
    sections_.push_back({string_at(section_names_.bytes(), entry.sh_name), entry.sh_type,
                         entry.sh_flags, ElfAddress(entry.sh_addr), FileOffset(entry.sh_offset),
                         entry.sh_size, entry.sh_addralign, entry.sh_link, entry.sh_info});
    if (entry.sh_type == SHT_NOTE) find_build_id(entry.sh_offset, entry.sh_size);
  }
}

void ElfFile::find_build_id(u64 notes_offset, u64 size) {
  if (!build_id_.empty() || notes_offset >= input_->size()) return;
  size = std::min({size, largest_note_area, input_->size() - notes_offset});
  build_id_ = BuildId::from_notes(input_->read(notes_offset, size).bytes());
}

// The kernel's loader puts a module's code first, section after section. Code that runs only at
// load time lives elsewhere, and gets addresses that no sample has.
void ElfFile::lay_out_module_code() {
  u64 next_kept = 0;
  u64 next_other = u64{1} << 31;
  for (Section& section : sections_) {
    if ((section.flags & SHF_ALLOC) == 0) continue;
    const bool kept = section.is_code() && !section.name.starts_with(".init");
    u64& next = kept ? next_kept : next_other;
    section.address = ElfAddress(align_up(next, std::max<u64>(section.alignment, 1)));
    next = section.address.value + section.size;
    if (!kept || section.type == SHT_NOBITS) continue;
    segments_.push_back({section.offset, section.address, section.size, section.size, true});
  }
}

const BuildId& ElfFile::fingerprint() const {
  return build_id_.empty() ? digest_.get([this] { return digest_of(*input_); }) : build_id_;
}

Architecture ElfFile::architecture() const { return architecture_of_elf(machine_, is_64_bit_); }

std::optional<ElfAddress> ElfFile::address_of(FileOffset offset) const {
  // The zeroed tail of a segment has no bytes in the file, and so yields to any segment that has.
  for (const auto size : {&Segment::file_size, &Segment::memory_size}) {
    for (const Segment& segment : segments_) {
      const u64 distance = offset - segment.offset;
      if (distance < segment.*size) return segment.address + distance;
    }
  }
  return std::nullopt;
}

std::optional<FileOffset> ElfFile::offset_of(ElfAddress address) const {
  for (const Segment& segment : segments_) {
    const u64 distance = address - segment.address;
    if (distance < segment.memory_size) return segment.offset + distance;
  }
  return std::nullopt;
}

Lookup<ByteBuffer> ElfFile::read_loaded(ElfAddress start, u64 size) const {
  const std::string place = input_->place().describe();
  for (const Segment& segment : segments_) {
    const u64 distance = start - segment.address;
    if (distance >= segment.file_size) continue;
    try {
      const Blob code = input_->read(segment.offset.value + distance,
                                     std::min(size, segment.file_size - distance));
      return ByteBuffer(code.bytes().begin(), code.bytes().end());
    } catch (const Error& error) {
      return Miss{fmt::format("{}: {}", place, error.what())};
    }
  }
  return Miss{fmt::format("{} holds no code at {:#x}", place, start.value)};
}

const Section* ElfFile::find_section(std::string_view name) const {
  const auto found = std::ranges::find_if(sections_, [name](const Section& section) {
    const bool is_old_style = section.name.starts_with(".zdebug_") && name.starts_with('.') &&
                              section.name.substr(2) == name.substr(1);
    return (section.name == name || is_old_style) && section.type != SHT_NOBITS && section.size > 0;
  });
  return found == sections_.end() ? nullptr : &*found;
}

Bytes ElfFile::bytes_of(const Section& section) const {
  return contents_[&section - sections_.data()].get([&] { return read(section); }).bytes();
}

Bytes ElfFile::bytes_of(std::string_view section_name) const {
  const Section* section = find_section(section_name);
  return section != nullptr ? bytes_of(*section) : Bytes();
}

Blob ElfFile::read(const Section& section) const {
  if (section.type == SHT_NOBITS) return {};
  try {
    Blob content =
        inflate_section(input_->read(section.offset.value, section.size), section, is_64_bit_);
    if (is_relocatable_ && section.name.starts_with(".debug_")) {
      apply_relocations(*this, section, content.writable());
    }
    return content;
  } catch (const Error& error) {
    note_damage(section.name, error.what());
  } catch (const std::bad_alloc&) {
    note_damage(section.name, "It does not fit in memory");
  }
  return {};
}

std::optional<std::string> ElfFile::damage() const {
  const std::string* damage = damage_.peek();
  return damage != nullptr ? std::optional(*damage) : std::nullopt;
}

void ElfFile::note_damage(std::string_view part, std::string_view what) const {
  damage_.get([&] {
    return fmt::format("cannot read {} of {}: {}", part, input_->place().describe(), what);
  });
}

}  // namespace hotline::binary
