#include "binary/elf/inflate.h"

#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>

#include "base/byte_cursor.h"
#include "base/error.h"
#include "binary/elf/classes.h"

namespace hotline::binary {
namespace {

constexpr u32 zstd_compression = 2;  // ELFCOMPRESS_ZSTD, which glibc 2.36 lacks.
constexpr u64 largest_inflated_section = u64{4} << 30;
constexpr u64 largest_xz_content = 256 << 20;
// Debug sections shrink some 3 to 20 times. Small ones may do as they like.
constexpr u64 highest_compression_ratio = 200;
constexpr u64 size_of_no_concern = 16 << 20;

bool inflate_zlib(Bytes stream, std::span<u8> output) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  return inflater &&
         libdeflate_zlib_decompress(inflater.get(), stream.data(), stream.size(), output.data(),
                                    output.size(), nullptr) == LIBDEFLATE_SUCCESS;
}

bool inflate_zstd(Bytes stream, std::span<u8> output) {
  return ZSTD_decompress(output.data(), output.size(), stream.data(), stream.size()) ==
         output.size();
}

Blob inflate_stream(u32 method, Bytes stream, u64 size) {
  if (method != ELFCOMPRESS_ZLIB && method != zstd_compression) {
    throw Malformed("Its compression method is unknown");
  }
  if (size > largest_inflated_section ||
      (size > size_of_no_concern && size / highest_compression_ratio > stream.size())) {
    throw Malformed("It would inflate past the limit");
  }
  Blob content(size);
  const auto inflate = method == zstd_compression ? inflate_zstd : inflate_zlib;
  if (!inflate(stream, content.writable())) throw Malformed("Its compressed data is damaged");
  return content;
}

template <typename Class>
Blob inflate_after_header(ByteCursor cursor) {
  const auto header = cursor.read<typename Class::CompressionHeader>();
  return inflate_stream(header.ch_type, cursor.rest(), header.ch_size);
}

}  // namespace

Blob inflate_section(Blob stored, const Section& section, bool is_64_bit) {
  ByteCursor cursor(stored.bytes());
  if ((section.flags & SHF_COMPRESSED) != 0) {
    return is_64_bit ? inflate_after_header<Elf64Class>(cursor)
                     : inflate_after_header<Elf32Class>(cursor);
  }
  if (section.name.starts_with(".zdebug_") && text_of(stored.bytes()).starts_with("ZLIB")) {
    cursor.skip(4);
    const u64 size = be64toh(cursor.read<u64>());
    return inflate_stream(ELFCOMPRESS_ZLIB, cursor.rest(), size);
  }
  return stored;
}

Blob inflate_xz(Bytes stream) {
  for (u64 room = std::max<u64>(stream.size() * 16, 1 << 16); room <= largest_xz_content;
       room *= 2) {
    Blob content(room);
    u64 memory_limit = largest_xz_content;
    size_t consumed = 0;
    size_t produced = 0;
    const lzma_ret result =
        lzma_stream_buffer_decode(&memory_limit, 0, nullptr, stream.data(), &consumed,
                                  stream.size(), content.writable().data(), &produced, room);
    if (result == LZMA_OK) return Blob::copy_of(content.bytes().first(produced));
    if (result != LZMA_BUF_ERROR) throw Malformed("Its compressed data is damaged");
  }
  throw Malformed("It would inflate past the limit");
}

}  // namespace hotline::binary
