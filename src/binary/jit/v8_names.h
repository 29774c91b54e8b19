#pragma once

// V8 calls each piece of a JavaScript function's code KIND:TIER NAME SCRIPT:LINE:COLUMN, with no
// space after the tier: "JS:*get size /app/list.js:12:3". Node 18 gives no column.

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "base/integers.h"

namespace hotline::binary {

struct ScriptFunction {
  std::string name;    // Never empty.
  std::string file;    // Empty for code that was evaluated from a string.
  std::string script;  // The same, as V8 has it.
  u32 line = 0;
  u32 column = 0;

  auto operator<=>(const ScriptFunction&) const = default;
};

// Nothing for other code, such as a builtin, a regular expression or another runtime's.
std::optional<ScriptFunction> parse_v8_name(std::string_view announced);

// An ES module is known by a file: URL. Any other name stays as it is.
std::string path_of_script(std::string_view script);

}  // namespace hotline::binary
