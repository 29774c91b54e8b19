#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/flat_map.h"
#include "binary/module.h"

namespace hotline::analysis {

// A function that a view shows: a symbol, or else one that was inlined.
struct ShownFunction {
  const binary::Module* module = nullptr;
  const binary::Symbol* symbol = nullptr;
  const binary::SourceFunction* inlined = nullptr;

  // Null for code that has no name.
  const void* identity() const {
    return inlined != nullptr ? static_cast<const void*>(inlined) : symbol;
  }
  std::string_view plain_name() const {
    return inlined != nullptr ? inlined->name : module->name_of(*symbol);
  }
  std::string_view linkage_name() const {
    return inlined != nullptr ? inlined->linkage_name : symbol->linkage_name;
  }
};

// What can be added to a function's name to tell it from others, in the order in which it is shown.
enum class Qualifier {
  parameters,  // over(int)
  suffix,      // parse.cold, step._omp_fn.1
  variant,     // Shape::~Shape [deleting]
  file,        // helper [net/util.c]
  line,        // operator() [line 12]
  column,      // operator() [column 30]
  linkage,     // drop_in_place [h5f3a9c1]
  ordinal,     // helper [#2], by address among its object's functions of that name
  object,      // init [libfoo.so]
  build,       // main [build 5c0e12ab]
};
constexpr size_t qualifier_count = static_cast<size_t>(Qualifier::build) + 1;

// Works out qualifiers. Some take debug information, so it is not for the screen's thread.
class Qualifiers {
 public:
  // As it is appended to the name. Nothing if it is not known. For a file, it is the base name.
  std::optional<std::string> of(const ShownFunction& function, Qualifier qualifier);

  // The module's functions that are called as `function` is, but for how they were optimised.
  std::vector<const binary::Symbol*> namesakes_in(const binary::Module& module,
                                                  const ShownFunction& function);

 private:
  struct Indexed {
    size_t hash;  // Of its name without a clone's suffix.
    const binary::Symbol* symbol;
  };

  // Sorted by hash. A map of names would take 13 MB for a kernel.
  FlatMap<const binary::Module*, std::vector<Indexed>> indexes_;
};

// The function's name with any of its qualifiers. For shared code, any of its names.
bool answers_to(const ShownFunction& function, std::string_view name);

// Where the function is written, if its name does not settle which it is.
binary::SourceLine definition_of(const ShownFunction& function);

// The function's line or column, or zero, and the remark that gives one.
u32 position_of(const ShownFunction& function, Qualifier line_or_column);
std::string position_remark(Qualifier line_or_column, u32 position);

// " [text]"
std::string as_remark(std::string_view text);

}  // namespace hotline::analysis
