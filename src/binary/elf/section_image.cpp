#include "binary/elf/section_image.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/parallel.h"
#include "binary/elf/classes.h"

namespace hotline::binary {
namespace {

struct ImagePart {
  u32 name = 0;
  u32 type = SHT_PROGBITS;
  ElfAddress address;
  Bytes content;
};

template <typename Class>
typename Class::FileHeader image_header(const ElfFile& file, size_t section_count) {
  typename Class::FileHeader header{};
  std::memcpy(header.e_ident, ELFMAG, SELFMAG);
  header.e_ident[EI_CLASS] = file.is_64_bit() ? ELFCLASS64 : ELFCLASS32;
  header.e_ident[EI_DATA] = host_byte_order;
  header.e_ident[EI_VERSION] = EV_CURRENT;
  header.e_type = ET_DYN;
  header.e_machine = file.machine();
  header.e_version = EV_CURRENT;
  header.e_ehsize = header.e_shoff = sizeof header;
  header.e_shentsize = sizeof(typename Class::SectionHeader);
  header.e_shnum = section_count;
  header.e_shstrndx = section_count - 1;
  return header;
}

// The header, the section table, then the parts, of which the last holds the names.
template <typename Class>
Blob assemble_image(const ElfFile& file, const std::vector<ImagePart>& parts) {
  using SectionHeader = typename Class::SectionHeader;
  ByteBuffer headers;
  append(headers, image_header<Class>(file, parts.size() + 1));
  append(headers, SectionHeader{});
  std::vector<u64> offsets;
  u64 end = headers.size() + parts.size() * sizeof(SectionHeader);
  for (const ImagePart& part : parts) {
    SectionHeader header{.sh_name = part.name, .sh_type = part.type, .sh_addralign = 1};
    header.sh_addr = part.address.value;
    header.sh_offset = offsets.emplace_back(align_up(end, 8));
    header.sh_size = part.content.size();
    append(headers, header);
    end = offsets.back() + part.content.size();
  }
  Blob image(end);
  std::ranges::copy(headers, image.writable().data());
  for (size_t index = 0; index < parts.size(); ++index) {
    // Not ranges::copy, which in g++ 12 moves constant bytes one at a time.
    const Bytes content = parts[index].content;
    std::copy_n(content.data(), content.size(), image.writable().data() + offsets[index]);
  }
  return image;
}

}  // namespace

SectionImage::SectionImage(const ElfFile& file, std::span<const std::string_view> section_names) {
  parallel_for(section_names.size(),
               [&](size_t index, size_t /*worker*/) { file.bytes_of(section_names[index]); });
  std::string names(1, '\0');
  std::vector<ImagePart> parts;
  for (const std::string_view name : section_names) {
    const Section* section = file.find_section(name);
    if (section == nullptr) continue;
    parts.push_back({.name = static_cast<u32>(names.size()),
                     .address = section->address,
                     .content = file.bytes_of(*section)});
    names.append(name).push_back('\0');
  }
  parts.push_back({.type = SHT_STRTAB, .content = bytes_of(names)});
  image_ = file.is_64_bit() ? assemble_image<Elf64Class>(file, parts)
                            : assemble_image<Elf32Class>(file, parts);
  elf_version(EV_CURRENT);
  handle_ = elf_memory(reinterpret_cast<char*>(image_.writable().data()), image_.size());
}

SectionImage::~SectionImage() { elf_end(handle_); }

}  // namespace hotline::binary
