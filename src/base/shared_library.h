#pragma once

#include <string>

#include "base/lookup.h"

namespace hotline {

// A library that is loaded when first needed, because linking it would slow every start. It stays
// loaded until exit.
class SharedLibrary {
 public:
  static Lookup<SharedLibrary> load(const std::string& file_name);
  // What the program itself exports.
  static SharedLibrary this_program();

  // Null if the library lacks it. Use as `library.find<decltype(&f)>("f")`.
  template <typename FunctionPointer>
  FunctionPointer find(const char* name) const {
    return reinterpret_cast<FunctionPointer>(find_address(name));
  }

 private:
  explicit SharedLibrary(void* handle) : handle_(handle) {}
  void* find_address(const char* name) const;

  void* handle_;
};

}  // namespace hotline
