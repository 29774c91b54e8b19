#include "binary/elf/go_functions.h"

#include "base/byte_cursor.h"
#include "base/error.h"

namespace hotline::binary {
namespace {

constexpr u32 go_1_18_magic = 0xfffffff0;
constexpr u32 go_1_20_magic = 0xfffffff1;

struct GoFunctionEntry {
  u32 code_offset;
  u32 description_offset;
};

void collect_go_functions(Bytes table, ElfAddress text_section,
                          std::vector<SymbolCandidate>& functions) {
  ByteCursor cursor(table);
  const u32 magic = cursor.read<u32>();
  if (magic != go_1_18_magic && magic != go_1_20_magic) return;
  cursor.skip(3);
  const u8 word_size = cursor.read<u8>();
  const auto header_word = [&](u64 index) {
    cursor.seek(8 + index * word_size);
    return word_size == 8 ? cursor.read<u64>() : cursor.read<u32>();
  };
  const u64 count = header_word(0);
  const ElfAddress text(header_word(2));
  const u64 names = header_word(3);
  const u64 descriptions = header_word(7);
  // Left for the loader to fill in. Go's code need not start the section, so there is no guessing.
  if (text < text_section) return;

  cursor.seek(descriptions);
  const auto entries = cursor.read_array<GoFunctionEntry>(count + 1);
  for (size_t index = 0; index + 1 < entries.size(); ++index) {
    const GoFunctionEntry entry = entries[index];
    cursor.seek(descriptions + entry.description_offset + 4);
    const std::string_view name = string_at(table, names + cursor.read<u32>());
    const u32 size = entries[index + 1].code_offset - entry.code_offset;
    functions.push_back({{text + entry.code_offset, size, name}});
  }
}

}  // namespace

std::vector<SymbolCandidate> read_go_functions(const ElfFile& file) {
  std::vector<SymbolCandidate> functions;
  const Section* table = file.find_section(".gopclntab");
  if (table == nullptr) table = file.find_section(".data.rel.ro.gopclntab");
  const Section* text = file.find_section(".text");
  if (table == nullptr || text == nullptr) return functions;
  try {
    collect_go_functions(file.bytes_of(*table), text->address, functions);
  } catch (const Malformed& error) {
    file.note_damage(table->name, error.what());
  }
  return functions;
}

}  // namespace hotline::binary
