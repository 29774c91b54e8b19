#include "base/build_id.h"

#include <algorithm>

#include <elf.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/byte_cursor.h"

namespace hotline {

BuildId::BuildId(Bytes bytes) : size_(std::min(bytes.size(), max_size)) {
  std::copy_n(bytes.begin(), size_, bytes_.begin());
}

BuildId BuildId::from_notes(Bytes notes) {
  ByteCursor cursor(notes);
  while (cursor.remaining() >= sizeof(Elf64_Nhdr)) {
    const auto note = cursor.read<Elf64_Nhdr>();
    const u64 owner_size = align_up(note.n_namesz, 4);
    const u64 content_size = align_up(note.n_descsz, 4);
    if (owner_size + content_size > cursor.remaining()) break;
    const std::string_view owner = cursor.read_padded_string(owner_size);
    const Bytes content = cursor.take(content_size).first(note.n_descsz);
    if (owner == "GNU" && note.n_type == NT_GNU_BUILD_ID) return BuildId(content);
  }
  return {};
}

std::string BuildId::hex() const { return fmt::format("{:02x}", fmt::join(bytes(), "")); }

}  // namespace hotline
