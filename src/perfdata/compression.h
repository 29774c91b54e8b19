#pragma once

// The compressed records of a recording are pieces of one zstd stream, which is never ended. The
// records inside it cross the pieces' boundaries.

#include <memory>
#include <span>

#include <zstd.h>

#include "base/bytes.h"

namespace hotline::perfdata {

class Compressor {
 public:
  // Throws Error for a level that zstd lacks.
  explicit Compressor(int level);

  // Appends COMPRESSED records to `output`, from which all of `records` can be read back.
  void compress(Bytes records, ByteBuffer& output);

  // The bytes of Feature::compressed.
  ByteBuffer feature() const;

 private:
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_;
  int level_;
  u64 bytes_in_ = 0;
  u64 bytes_out_ = 0;
};

class Decompressor {
 public:
  Decompressor();

  // Takes the next piece, once read() has returned zero. The bytes must stay until it does again.
  void feed(Bytes piece);

  // Returns how much of `output` it filled. Throws Malformed.
  size_t read(std::span<u8> output);

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_;
  ZSTD_inBuffer input_{};
  u64 allowance_;
};

}  // namespace hotline::perfdata
