#include "export/html/name_table.h"

#include <array>

#include "base/printable.h"
#include "export/code_names.h"
#include "text/folded_name.h"

namespace hotline::exports {

Json name_data(std::string_view function, std::string_view object, bool inlined) {
  constexpr size_t longest_text = 400;
  Json name{{"text", text::folded_name(text::readable_name(function, object), longest_text)},
            {"object", printable(object)}};
  if (inlined) name["inlined"] = true;
  return name;
}

u32 NameTable::number_of(const analysis::NamedFrame& code) {
  constexpr std::array kinds{"unknown", "program", "library",
                             "kernel",  "jit",     "wait"};  // By CodeKind.
  const auto [number, is_new] = numbers_.add(code.identity());
  if (is_new) {
    Json name = name_data(code.inlined ? std::string(code.function) : code.readable_label(),
                          code.module->name(), code.inlined);
    name["kind"] = kinds[static_cast<size_t>(kind_of(*code.module))];
    names_.push_back(std::move(name));
  }
  return number;
}

}  // namespace hotline::exports
