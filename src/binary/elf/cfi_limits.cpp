#include "binary/elf/cfi_limits.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/byte_cursor.h"
#include "base/error.h"
#include "base/flat_map.h"

namespace hotline::binary {
namespace {

// What a CIE says about the layout of the FDEs that refer to it.
struct EntryLayout {
  size_t address_size = 0;
  bool has_augmentation = false;
};

size_t encoded_size(u8 encoding, size_t word_size) {
  if ((encoding & 0x70) != DW_EH_PE_aligned) {
    switch (encoding & 0x07) {
      case DW_EH_PE_absptr:
        return word_size;
      case DW_EH_PE_udata2:
        return 2;
      case DW_EH_PE_udata4:
        return 4;
      case DW_EH_PE_udata8:
        return 8;
      default:
        break;
    }
  }
  throw Malformed("an address has an unusual encoding");
}

EntryLayout layout_of(const Dwarf_CIE& cie, size_t word_size) {
  const std::string_view letters = cie.augmentation;
  EntryLayout layout{word_size, letters.starts_with('z')};
  if (!layout.has_augmentation && !letters.empty()) throw Malformed("an augmentation has no size");
  ByteCursor data(Bytes(cie.augmentation_data, cie.augmentation_data_size));
  for (const char letter : letters) {
    if (letter == 'R') {
      layout.address_size = encoded_size(data.read<u8>(), word_size);
    } else if (letter == 'P') {
      data.skip(encoded_size(data.read<u8>(), word_size));
    } else if (letter == 'L') {
      data.skip(1);
    } else if (letter != 'z' && letter != 'S') {
      break;
    }
  }
  return layout;
}

// A letter for each operand: a register, a number, a block, an address, or so many bytes.
std::string_view operands_of(u8 instruction) {
  if (instruction >= DW_CFA_advance_loc) return (instruction & 0xc0) == DW_CFA_offset ? "n" : "";
  switch (instruction) {
    case DW_CFA_set_loc:
      return "a";
    case DW_CFA_advance_loc1:
      return "1";
    case DW_CFA_advance_loc2:
      return "2";
    case DW_CFA_advance_loc4:
      return "4";
    case DW_CFA_MIPS_advance_loc8:
      return "8";
    case DW_CFA_restore_extended:
    case DW_CFA_undefined:
    case DW_CFA_same_value:
    case DW_CFA_def_cfa_register:
      return "r";
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
    case DW_CFA_GNU_negative_offset_extended:
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
    case DW_CFA_register:
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
      return "rn";
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf:
    case DW_CFA_GNU_args_size:
      return "n";
    case DW_CFA_def_cfa_expression:
      return "b";
    case DW_CFA_expression:
    case DW_CFA_val_expression:
      return "rb";
    default:
      return "";
  }
}

void check_instructions(ByteCursor code, const EntryLayout& layout) {
  if (code.remaining() > max_cfi_entry_size) throw Malformed("an entry is too long");
  size_t remembered = 0;
  while (!code.at_end()) {
    const u8 instruction = code.read<u8>();
    if (instruction == DW_CFA_restore_state && remembered > 0) --remembered;
    if (instruction == DW_CFA_remember_state && ++remembered > max_remembered_states) {
      throw Malformed("too many states are remembered");
    }
    for (const char operand : operands_of(instruction)) {
      if (operand == 'r') {
        if (code.read_uleb128() > max_cfi_register) {
          throw Malformed("a register's number is too high");
        }
      } else if (operand == 'n') {
        code.read_sleb128();
      } else if (operand == 'b') {
        code.skip(code.read_uleb128());
      } else {
        code.skip(operand == 'a' ? layout.address_size : operand - '0');
      }
    }
  }
}

class TableSkimmer {
 public:
  TableSkimmer(const ElfFile& file, const Section& table)
      : is_eh_frame_(table.name == ".eh_frame"), word_size_(file.is_64_bit() ? 8 : 4) {
    const Bytes bytes = file.bytes_of(table);
    data_.d_buf = const_cast<u8*>(bytes.data());
    data_.d_size = bytes.size();
    identity_[EI_CLASS] = file.is_64_bit() ? ELFCLASS64 : ELFCLASS32;
    identity_[EI_DATA] = ELFDATA2LSB;
  }

  // Like libdw, it steps over an entry that it cannot read, if it can tell where that ends.
  std::vector<u64> check_entries() {
    std::vector<u64> entries;
    for (Dwarf_Off offset = 0, next = 0; offset < data_.d_size; offset = next) {
      Dwarf_CFI_Entry entry;
      if (read(offset, next, entry) && !dwarf_cfi_cie_p(&entry)) {
        check_function(entry.fde);
        entries.push_back(offset);
      }
      if (next <= offset) break;
    }
    return entries;
  }

 private:
  bool read(Dwarf_Off offset, Dwarf_Off& next, Dwarf_CFI_Entry& entry) {
    return dwarf_next_cfi(identity_, &data_, is_eh_frame_, offset, &next, &entry) == 0;
  }

  void check_function(const Dwarf_FDE& fde) {
    const auto [known, is_new] = layouts_.try_emplace(fde.CIE_pointer);
    if (is_new) known->second = check_common_part(fde.CIE_pointer);
    ByteCursor code(Bytes(fde.start, fde.end));
    code.skip(2 * known->second.address_size);
    if (known->second.has_augmentation) code.skip(code.read_uleb128());
    check_instructions(code, known->second);
  }

  EntryLayout check_common_part(Dwarf_Off offset) {
    Dwarf_Off next = 0;
    Dwarf_CFI_Entry entry;
    if (offset >= data_.d_size || !read(offset, next, entry) || !dwarf_cfi_cie_p(&entry) ||
        entry.cie.initial_instructions > entry.cie.initial_instructions_end) {
      throw Malformed("an entry has no common part");
    }
    const EntryLayout layout = layout_of(entry.cie, word_size_);
    check_instructions(
        ByteCursor({entry.cie.initial_instructions, entry.cie.initial_instructions_end}), layout);
    return layout;
  }

  bool is_eh_frame_;
  size_t word_size_;
  unsigned char identity_[EI_NIDENT] = {};
  Elf_Data data_{};
  FlatMap<Dwarf_Off, EntryLayout> layouts_;
};

}  // namespace

std::optional<std::vector<u64>> entries_within_limits(const ElfFile& file, const Section& table) {
  try {
    return TableSkimmer(file, table).check_entries();
  } catch (const Malformed& problem) {
    file.note_damage(table.name, problem.what());
    return std::nullopt;
  }
}

bool has_sound_index(const ElfFile& file, const Section& eh_frame,
                     const std::vector<u64>& entries) {
  // Every linker writes this layout.
  struct Header {
    u8 version, table_encoding, count_encoding, row_encoding;
    i32 table;
    u32 count;
  };
  struct Row {
    i32 function, entry;
  };
  const Section* index = file.find_section(".eh_frame_hdr");
  const Bytes bytes = index != nullptr ? file.bytes_of(*index) : Bytes();
  if (bytes.size() < sizeof(Header)) return false;
  const auto header = load<Header>(bytes.data());
  if (header.version != 1 || header.table_encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4) ||
      header.count_encoding != DW_EH_PE_udata4 ||
      header.row_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4) ||
      index->address + 4 + header.table != eh_frame.address ||
      header.count > (bytes.size() - sizeof header) / sizeof(Row)) {
    return false;
  }
  i32 previous = INT32_MIN;
  for (const Row row : PackedArray<Row>(bytes.subspan(sizeof header, header.count * sizeof(Row)))) {
    // lld sorts the rows as unsigned, which is out of order if there is code on both sides.
    if (row.function < std::exchange(previous, row.function)) return false;
    if (!std::ranges::binary_search(entries, index->address + row.entry - eh_frame.address)) {
      return false;
    }
  }
  return true;
}

}  // namespace hotline::binary
