#pragma once

#include <string_view>

#include "runtime/python/layout.h"

namespace hotline::test {

// The memory of a CPython 3.12, which starts at `base` with _PyRuntime. It has one interpreter and
// one thread.
class MadeUpPython {
 public:
  static constexpr u64 base = 0x10000;
  static constexpr u64 code_type = 0xc0de;
  static constexpr u32 version = 0x030c00f0;
  static constexpr i32 tid = 77;
  // Every function has these two instructions, on its second line and its third.
  enum Instruction : u8 { call, finish };

  MadeUpPython() {
    const u64 interpreter = allocate(512);
    set(base + layout.runtime.interpreters, interpreter);
    set(interpreter + layout.interpreter.threads, thread);
    set(thread + layout.thread.interpreter, interpreter);
    set(thread + layout.thread.native_id, tid);
    set(thread + layout.thread.c_frame, c_frame_);
    set(thread + layout.thread.chunk, chunk_);
    set(thread + layout.thread.chunk + 16, chunk_ + chunk_size);
    set(entry + layout.frame.owner, u8{3});
  }

  u64 add_code(std::string_view name, u32 first_line) {
    const u64 code = allocate(layout.code.bytecode + 8);
    const u64 lines = allocate(48);
    set(lines + layout.object.size(), u64{4});
    set(lines + layout.object.bytes(), std::array<u8, 4>{0xe8, 2, 0xe8, 2});
    set(code + layout.object.type, code_type);
    set(code + layout.object.size(), u64{2});
    set(code + layout.code.stack_size(), u32{2});
    set(code + layout.code.first_line, first_line);
    set(code + layout.code.name, add_text(name));
    set(code + layout.code.file, add_text("made_up.py"));
    set(code + layout.code.line_table, lines);
    set(code + layout.code.bytecode, std::array<u8, 4>{171, 0, 83, 0});
    return code;
  }

  // Calls the code from the current frame, and returns the address of the new one.
  u64 push(u64 code, Instruction instruction = call) {
    const u64 frame = std::exchange(top_, top_ + layout.frame.locals + 16);
    set(frame + layout.frame.code, code);
    set(frame + layout.frame.function, code + 8);
    set(frame + layout.frame.instruction, code + layout.code.bytecode + 2 * u64{instruction});
    set(frame + layout.frame.previous, current_);
    if (current_ != entry) set(current_ + layout.frame.locals, code + 8);
    set(c_frame_ + layout.thread.current_frame, current_ = frame);
    set(thread + layout.thread.chunk + 8, top_);
    return frame;
  }

  template <typename Value>
  void set(u64 address, const Value& value) {
    std::memcpy(&bytes[address - base], &value, sizeof value);
  }

  const runtime::python::Layout layout = *runtime::python::layout_of(version, {});
  ByteBuffer bytes = ByteBuffer(64);
  const u64 thread = allocate(320);

 private:
  static constexpr u64 chunk_size = 2048;

  u64 allocate(u64 size) {
    bytes.resize(bytes.size() + size);
    return base + bytes.size() - size;
  }

  u64 add_text(std::string_view text) {
    const u64 object = allocate(layout.object.ascii_text + align_up(text.size(), 8));
    set(object + layout.object.size(), u64{text.size()});
    set(object + layout.object.text_state(), u32{0b1100100});
    std::memcpy(&bytes[object + layout.object.ascii_text - base], text.data(), text.size());
    return object;
  }

  u64 c_frame_ = allocate(16);
  u64 chunk_ = allocate(chunk_size);

 public:
  const u64 entry = allocate(80);

 private:
  u64 top_ = chunk_ + 32;
  u64 current_ = entry;
};

}  // namespace hotline::test
