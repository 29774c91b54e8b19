#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/address.h"
#include "base/architecture.h"
#include "base/build_id.h"
#include "base/lazy.h"
#include "binary/input_file.h"

namespace hotline::binary {

// A PT_LOAD.
struct Segment {
  FileOffset offset;
  ElfAddress address;
  u64 file_size = 0;
  u64 memory_size = 0;
  bool executable = false;
};

struct Section {
  std::string_view name;
  u32 type = 0;   // SHT_*
  u64 flags = 0;  // SHF_*
  ElfAddress address;
  FileOffset offset;
  u64 size = 0;  // As stored, so perhaps compressed.
  u64 alignment = 0;
  u32 link = 0;
  u32 info = 0;

  bool contains(ElfAddress position) const { return position - address < size; }
  bool is_code() const;
};

// An ELF file of either class. Only its headers are read at first. Any thread may call.
// For a libelf handle, see SectionImage in elf/section_image.h.
class ElfFile {
 public:
  // Throws Error if it is no ELF file.
  explicit ElfFile(std::unique_ptr<InputFile> input);

  const InputFile& input() const { return *input_; }
  Architecture architecture() const;
  u16 machine() const { return machine_; }  // EM_*
  bool is_64_bit() const { return is_64_bit_; }
  // A kernel module. Its code has been given the addresses that it has when loaded at zero.
  bool is_relocatable() const { return is_relocatable_; }
  ElfAddress entry() const { return entry_; }
  const BuildId& build_id() const { return build_id_; }
  // The build id, or else a digest of the whole file, which the first call reads. Empty if the file
  // has changed by then, or is larger than 4 GiB.
  const BuildId& fingerprint() const;

  const std::vector<Segment>& segments() const { return segments_; }
  std::optional<ElfAddress> address_of(FileOffset offset) const;
  std::optional<FileOffset> offset_of(ElfAddress address) const;
  // What is loaded there, up to the end of the segment.
  Lookup<ByteBuffer> read_loaded(ElfAddress start, u64 size) const;

  const std::vector<Section>& sections() const { return sections_; }
  // Null unless the file holds the section's content. ".debug_x" also finds ".zdebug_x".
  const Section* find_section(std::string_view name) const;

  // A section's content, inflated. It is read once and kept for as long as the file lives. Empty
  // if it is missing or cannot be read.
  Bytes bytes_of(const Section& section) const;
  Bytes bytes_of(std::string_view section_name) const;
  // The same, read anew and not kept.
  Blob read(const Section& section) const;

  // The first thing that was found wrong with the file, if any was.
  std::optional<std::string> damage() const;
  void note_damage(std::string_view part, std::string_view what) const;

 private:
  template <typename Class>
  void read_headers();
  template <typename Class>
  void read_segments(const typename Class::FileHeader& header);
  template <typename Class>
  void read_sections(const typename Class::FileHeader& header);
  void find_build_id(u64 notes_offset, u64 size);
  void lay_out_module_code();

  std::unique_ptr<InputFile> input_;
  u16 machine_ = 0;
  bool is_64_bit_ = false;
  bool is_relocatable_ = false;
  ElfAddress entry_;
  BuildId build_id_;
  Lazy<BuildId> digest_;
  std::vector<Segment> segments_;
  std::vector<Section> sections_;
  Blob section_names_;
  std::vector<Lazy<Blob>> contents_;  // By section.
  Lazy<std::string> damage_;
};

}  // namespace hotline::binary
