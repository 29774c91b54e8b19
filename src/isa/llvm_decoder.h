#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "base/bytes.h"
#include "isa/dialect.h"
#include "isa/disassembler.h"

namespace hotline::isa {

// LLVM's disassembler for one architecture, for use by one thread.
class LlvmDecoder {
 public:
  struct Decoded {
    size_t size = 0;        // Zero if the bytes are no instruction.
    std::string_view text;  // Valid until the next call. Branches show distances, not addresses.
  };

  // Throws Error.
  LlvmDecoder(const Dialect& dialect, Syntax syntax);

  Decoded decode_first(Bytes code);

 private:
  using Decode = size_t (*)(void*, u8*, u64, u64, char*, size_t);

  std::shared_ptr<void> context_;
  Decode decode_ = nullptr;
  std::array<char, 256> text_{};
};

}  // namespace hotline::isa
