#include "capture/system/elf_build_id.h"

#include <algorithm>

#include <elf.h>

#include "base/byte_cursor.h"

namespace hotline::capture {
namespace {

ByteBuffer read_start_of(const Descriptor& file, u64 offset, u64 size) {
  constexpr u64 longest = 64 << 10;
  ByteBuffer bytes(std::min(size, longest));
  bytes.resize(read_at(file, offset, bytes));
  return bytes;
}

template <typename FileHeader, typename Segment>
BuildId search_note_segments(const Descriptor& file, Bytes start) {
  const auto header = ByteCursor(start).read<FileHeader>();
  const ByteBuffer table = read_start_of(file, header.e_phoff, header.e_phnum * sizeof(Segment));
  for (const Segment segment : PackedArray<Segment>(Bytes(table))) {
    if (segment.p_type != PT_NOTE) continue;
    const BuildId id = BuildId::from_notes(read_start_of(file, segment.p_offset, segment.p_filesz));
    if (!id.empty()) return id;
  }
  return {};
}

}  // namespace

BuildId read_elf_build_id(const Descriptor& file) {
  const ByteBuffer start = read_start_of(file, 0, sizeof(Elf64_Ehdr));
  if (start.size() < sizeof(Elf64_Ehdr) || !text_of(start).starts_with(ELFMAG)) return {};
  return start[EI_CLASS] == ELFCLASS64 ? search_note_segments<Elf64_Ehdr, Elf64_Phdr>(file, start)
                                       : search_note_segments<Elf32_Ehdr, Elf32_Phdr>(file, start);
}

}  // namespace hotline::capture
