#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/flat_map.h"
#include "binary/runtime_module.h"
#include "runtime/python/layout.h"
#include "runtime/remote_memory.h"

namespace hotline::runtime::python {

// A running CPython.
struct Image {
  const RemoteMemory& memory;
  Layout layout;
  u64 runtime = 0;    // The address of _PyRuntime.
  u64 code_type = 0;  // The address of PyCode_Type.
};

// What a code object says. Instructions are numbered in units of two bytes.
struct Code {
  u64 identity = 0;  // It differs for another object that later has the same address.
  FileOffset function;
  bool is_shim = false;  // The interpreter made it up, and tracebacks do not show it.
  u64 frame_size = 0;
  u32 first_line = 0;
  std::vector<u32> lines;     // By instruction.
  std::vector<bool> is_last;  // By instruction: whether it ends the frame.
  std::vector<bool> is_loop;  // By instruction: whether it asks an iterator for an item.
};

// The line of each of `count` instructions, from a co_linetable. One that has none gets that of the
// one before it. Throws Malformed.
std::vector<u32> decode_line_table(Bytes table, u32 first_line, size_t count);

// Reads each code object once.
class CodeObjects {
 public:
  // Gives a function its place in the module. It is told all but the digest.
  using Namer = std::function<FileOffset(binary::RuntimeFunction)>;

  CodeObjects(const Image& image, Namer namer) : image_(image), namer_(std::move(namer)) {}

  // Null if no code object is there. Unless `is_checked`, it may give one that has been freed.
  std::shared_ptr<const Code> at(u64 address, bool is_checked);
  // Where the bytecode starts that a frame of this object runs.
  std::optional<u64> bytecode_of(u64 address, u32 copy) const;

 private:
  std::shared_ptr<const Code> read(u64 address, Bytes header, u64 identity) const;
  ByteBuffer read_exactly(u64 address, u64 size, u64 limit) const;
  std::string read_text(u64 address) const;

  const Image& image_;
  Namer namer_;
  FlatMap<u64, std::shared_ptr<const Code>> known_;
  size_t known_instructions_ = 0;
};

}  // namespace hotline::runtime::python
