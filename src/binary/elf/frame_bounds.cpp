// .eh_frame is a run of entries. A CIE says, among much else, how addresses are encoded; an FDE
// points back to its CIE and begins with the address and the size of one function.

#include "binary/elf/frame_bounds.h"

#include <map>

#include <dwarf.h>

#include "base/byte_cursor.h"
#include "base/error.h"

namespace hotline::binary {
namespace {

u64 read_encoded(ByteCursor& cursor, u8 encoding, bool is_64_bit) {
  switch (encoding & 0x0f) {
    case DW_EH_PE_absptr:
      return is_64_bit ? cursor.read<u64>() : cursor.read<u32>();
    case DW_EH_PE_udata4:
      return cursor.read<u32>();
    case DW_EH_PE_sdata4:
      return cursor.read<i32>();
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
      return cursor.read<u64>();
    default:
      throw Malformed("An address has an unknown encoding");
  }
}

u8 address_encoding_of_cie(ByteCursor cie, bool is_64_bit) {
  const u8 version = cie.read<u8>();
  const std::string_view augmentation = cie.read_c_string();
  if (!augmentation.starts_with('z')) return DW_EH_PE_absptr;
  cie.read_uleb128();                                  // Code alignment.
  cie.read_sleb128();                                  // Data alignment.
  version == 1 ? cie.read<u8>() : cie.read_uleb128();  // The return address column.
  cie.read_uleb128();                                  // The size of what follows.
  for (const char letter : augmentation) {
    if (letter == 'R') return cie.read<u8>();
    if (letter == 'L') cie.skip(1);
    if (letter == 'P') {
      const u8 encoding = cie.read<u8>();
      read_encoded(cie, encoding, is_64_bit);
    }
  }
  return DW_EH_PE_absptr;
}

void collect_frame_bounds(Bytes content, ElfAddress address, bool is_64_bit,
                          std::vector<SymbolCandidate>& functions) {
  std::map<u64, u8> encodings;  // By the position of the CIE.
  for (ByteCursor section(content); !section.at_end();) {
    const u64 position = section.position();
    ByteCursor entry(section.take(section.read<u32>()));
    if (entry.at_end()) continue;
    const u32 distance_to_cie = entry.read<u32>();
    if (distance_to_cie == 0) {
      encodings[position] = address_encoding_of_cie(entry, is_64_bit);
      continue;
    }
    const auto cie = encodings.find(position + 4 - distance_to_cie);
    if (cie == encodings.end()) throw Malformed("An FDE has no CIE");
    u64 start = read_encoded(entry, cie->second, is_64_bit);
    if ((cie->second & 0x70) == DW_EH_PE_pcrel) start += address.value + position + 8;
    const u64 size = read_encoded(entry, cie->second, is_64_bit);
    if (size > 0) functions.push_back({{ElfAddress(start), size}});
  }
}

}  // namespace

std::vector<SymbolCandidate> read_frame_bounds(const ElfFile& file) {
  std::vector<SymbolCandidate> functions;
  const Section* section = file.find_section(".eh_frame");
  if (section == nullptr || file.is_relocatable()) return functions;
  try {
    collect_frame_bounds(file.read(*section).bytes(), section->address, file.is_64_bit(),
                         functions);
  } catch (const Malformed& error) {
    file.note_damage(section->name, error.what());
  }
  return functions;
}

}  // namespace hotline::binary
