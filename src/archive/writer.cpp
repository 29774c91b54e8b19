#include "archive/writer.h"

#include <memory>

#include <fmt/format.h>
#include <zstd.h>

#include "archive/format.h"
#include "base/error.h"

namespace hotline::archive {

Writer::Writer(Output output) : output_(std::move(output)) { put(bytes_of(magic)); }

void Writer::put(Bytes bytes) {
  output_(bytes);
  written_ += bytes.size();
}

bool Writer::add(const std::string& name, i64 modified_ns, const Content& content) {
  if (!names_.insert(name).second) return false;
  if (names_.size() > most_members ||
      index_.size() + sizeof(IndexEntry) + name.size() > largest_index) {
    throw Error(fmt::format("an archive holds at most {} files", most_members),
                "record fewer processes, or leave out --source");
  }
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  ByteBuffer packed(ZSTD_CStreamOutSize());
  const auto compress = [&](Bytes bytes, ZSTD_EndDirective directive) {
    ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
    for (bool has_more = true; has_more;) {
      ZSTD_outBuffer output{packed.data(), packed.size(), 0};
      const size_t left = ZSTD_compressStream2(context.get(), &output, &input, directive);
      if (ZSTD_isError(left) != 0) throw Error(ZSTD_getErrorName(left));
      put(Bytes(packed).first(output.pos));
      has_more = directive == ZSTD_e_end ? left != 0 : input.pos < input.size;
    }
  };

  const u64 start = written_;
  u64 size = 0;
  content([&](Bytes bytes) {
    size += bytes.size();
    compress(bytes, ZSTD_e_continue);
  });
  compress({}, ZSTD_e_end);
  const u64 least_end = start + size / greatest_expansion;
  if (written_ < least_end) put(ByteBuffer(least_end - written_));
  append(index_, IndexEntry{written_ - start, size, modified_ns, name.size()});
  append_bytes(index_, bytes_of(name));
  return true;
}

void Writer::finish() {
  append(index_, written_);
  append_bytes(index_, bytes_of(magic));
  put(index_);
}

}  // namespace hotline::archive
