#pragma once

#include <array>
#include <string_view>

namespace hotline::binary {

// A runtime whose functions have no names unless the user does something.
struct KnownRuntime {
  std::string_view name;
  // Its program or library, without a version or a suffix.
  std::array<std::string_view, 5> files;
  std::string_view jit_remedy;  // Empty if it has no way to announce generated code.
  // For the time in its own file, if that is mostly spent on interpreting.
  std::string_view interpreter_remedy;
};

// Goes by the file's name alone, so that it works for any recording. Null for other files.
const KnownRuntime* runtime_in_file(std::string_view path);

}  // namespace hotline::binary
