#pragma once

#include <string_view>

namespace hotline::binary {

// A label that the kernel's linker script puts at the edge of a region. It is no function, though
// one may start at the same address.
inline bool is_kernel_marker(std::string_view name) {
  return name == "_text" || name == "_stext" || name == "_etext" || name == "_sinittext" ||
         name == "_einittext" || name.ends_with("_text_start") || name.ends_with("_text_end");
}

// A name that yields to any other at its address: those that every module gives to its own two
// functions, and the 32-bit name of a system call that has one function for both.
inline bool is_kernel_alias(std::string_view name) {
  return name == "init_module" || name == "cleanup_module" || name.starts_with("__ia32_");
}

// $x, $d and the like, which tell disassemblers what follows, and assemblers' local labels.
inline bool is_assembler_label(std::string_view name) {
  return name.starts_with('$') || name.starts_with(".L");
}

}  // namespace hotline::binary
