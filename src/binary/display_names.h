#pragma once

#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "base/address.h"
#include "binary/module.h"

namespace hotline::binary {

// A C++ or Rust name as people write it, without parameters. Any other name, and one past the
// limits on length, comes back as it is. What follows an '@' is kept.
std::string demangle(std::string_view linkage_name);

// What demangle() leaves out of a C++ name: "(int, char*) const". Empty for any other name.
std::string parameters_of(std::string_view linkage_name);

// Makes each name to be shown once, and keeps it. Any thread may call.
class DisplayNames {
 public:
  explicit DisplayNames(bool demangle) : demangle_(demangle) {}

  bool demangles() const { return demangle_; }

  // The text of `linkage_name` must outlive this object.
  std::string_view of(std::string_view linkage_name) const;
  std::string_view of_unnamed(ElfAddress start) const;
  // For code that several functions share: "one [shared with other]".
  std::string_view of_shared(std::span<const Symbol> functions) const;
  std::string_view keep(std::string text) const;

 private:
  bool demangle_;
  mutable std::mutex mutex_;
  mutable std::unordered_map<const char*, std::string> demangled_;
  mutable std::map<ElfAddress, std::string> unnamed_;
  mutable std::unordered_set<std::string> kept_;
};

}  // namespace hotline::binary
