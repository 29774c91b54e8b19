#include "binary/jit/jit_code.h"

#include <algorithm>

namespace hotline::binary {
namespace {

constexpr size_t longest_jit_name = 4096;

}  // namespace

JitCode::JitCode(u64 start, u64 size, std::string_view announced_name)
    : name(announced_name.substr(0, longest_jit_name)),
      symbol{ElfAddress(start), std::min(size, ~start), name} {}

std::shared_ptr<JitCode> JitCode::moved_to(u64 address) const {
  auto moved = std::make_shared<JitCode>(address, symbol.size, name);
  moved->time = time;
  moved->instructions = instructions;
  moved->files = files;
  moved->lines = lines;
  return moved;
}

std::optional<SourceLine> JitCode::line_at(ElfAddress address) const {
  if (lines.empty() || !symbol.contains(address)) return std::nullopt;
  // What precedes the first line is its function's prologue.
  auto next = std::ranges::upper_bound(lines, address - symbol.start, {}, &JitLine::offset);
  if (next != lines.begin()) --next;
  if (files[next->file].empty()) return std::nullopt;
  return SourceLine{files[next->file], next->line};
}

Lookup<ByteBuffer> JitCode::read(ElfAddress from, u64 size) const {
  const u64 offset = from - symbol.start;
  if (offset >= instructions.size()) {
    return Miss{"a JIT map holds no code; have the runtime write a jitdump"};
  }
  const Bytes wanted =
      Bytes(instructions).subspan(offset, std::min(size, instructions.size() - offset));
  return ByteBuffer(wanted.begin(), wanted.end());
}

}  // namespace hotline::binary
