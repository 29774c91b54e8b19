#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "binary/module.h"

namespace hotline::binary {

struct JitLine {
  u64 offset = 0;  // In the code. The line lasts until the next one's.
  u32 line = 0;
  u32 file = 0;
};

// A piece of code that a JIT compiler has announced. A map gives only its name and its bounds.
struct JitCode {
  // Cuts the name to a sane length, and the size so that the end does not wrap.
  JitCode(u64 start, u64 size, std::string_view announced_name);
  JitCode(const JitCode&) = delete;
  JitCode& operator=(const JitCode&) = delete;

  u64 start() const { return symbol.start.value; }
  u64 end() const { return start() + symbol.size; }

  std::shared_ptr<JitCode> moved_to(u64 address) const;
  std::optional<SourceLine> line_at(ElfAddress address) const;
  Lookup<ByteBuffer> read(ElfAddress from, u64 size) const;

  const std::string name;
  const Symbol symbol;
  u64 time = 0;
  ByteBuffer instructions;
  std::vector<std::string> files;
  std::vector<JitLine> lines;  // By offset.
};

using SharedJitCode = std::shared_ptr<const JitCode>;

}  // namespace hotline::binary
