#include "perfdata/compression.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/error.h"
#include "perfdata/format.h"
#include "records/record.h"

namespace hotline::perfdata {
namespace {

using records::Record;

// Small enough to fit in one record even if it does not shrink.
constexpr size_t piece_size = 60 << 10;
// perf expands each record into a buffer of the size that the header gives.
constexpr u32 announced_buffer_size = 128 << 10;

}  // namespace

Compressor::Compressor(int level) : context_(ZSTD_createCCtx(), ZSTD_freeCCtx), level_(level) {
  if (level < 1 || level > ZSTD_maxCLevel()) {
    throw Error(fmt::format("there is no compression level {}", level),
                fmt::format("use 1 to {}", ZSTD_maxCLevel()));
  }
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, level);
}

void Compressor::compress(Bytes records, ByteBuffer& output) {
  for (size_t done = 0; done < records.size(); done += piece_size) {
    const size_t start = output.size();
    output.resize(start + Record::max_size);
    ZSTD_inBuffer from{&records[done], std::min(piece_size, records.size() - done), 0};
    ZSTD_outBuffer to{&output[start], Record::max_size, Record::header_size};
    const size_t left = ZSTD_compressStream2(context_.get(), &to, &from, ZSTD_e_flush);
    if (left != 0) throw Error(fmt::format("cannot compress: {}", ZSTD_getErrorName(left)));
    const perf_event_header header{static_cast<u32>(records::RecordType::compressed), 0,
                                   static_cast<u16>(to.pos)};
    std::memcpy(&output[start], &header, sizeof header);
    output.resize(start + to.pos);
    bytes_in_ += from.size;
    bytes_out_ += to.pos;
  }
}

ByteBuffer Compressor::feature() const {
  constexpr u32 version = 0;
  constexpr u32 zstd = 1;
  const u32 ratio = bytes_out_ == 0 ? 0 : (bytes_in_ + bytes_out_ / 2) / bytes_out_;
  ByteBuffer bytes;
  append(bytes, std::array{version, zstd, static_cast<u32>(level_), ratio, announced_buffer_size});
  return bytes;
}

Decompressor::Decompressor()
    : context_(ZSTD_createDCtx(), ZSTD_freeDCtx), allowance_(limits::free_expansion_bytes) {
  ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, limits::zstd_window_bits);
}

void Decompressor::feed(Bytes piece) {
  input_ = {piece.data(), piece.size(), 0};
  allowance_ += piece.size() * limits::expansion;
}

size_t Decompressor::read(std::span<u8> output) {
  ZSTD_outBuffer to{output.data(), output.size(), 0};
  do {
    const size_t status = ZSTD_decompressStream(context_.get(), &to, &input_);
    if (ZSTD_isError(status)) {
      throw Malformed(fmt::format("zstd cannot expand the data: {}", ZSTD_getErrorName(status)));
    }
  } while (to.pos == 0 && input_.pos < input_.size);
  if (to.pos > allowance_) {
    throw Malformed(fmt::format("compressed data grows over the limit of {} times its size",
                                limits::expansion));
  }
  allowance_ -= to.pos;
  return to.pos;
}

}  // namespace hotline::perfdata
