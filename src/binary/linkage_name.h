#pragma once

#include <string>
#include <string_view>

namespace hotline::binary {

// What a function's name in a symbol table says, short of demangling it.

// It is a name of C++'s or Rust's.
bool is_mangled(std::string_view linkage_name);

// What a compiler appended for a copy or a part of a function: ".constprop.0.isra.0", ".cold".
// Another build may have other ones.
std::string_view clone_suffix(std::string_view linkage_name);
std::string_view without_clone_suffix(std::string_view linkage_name);

// The pieces of that suffix that say which part of the source the code is: "._omp_fn.1", ".cold".
std::string part_suffix(std::string_view linkage_name);

// The hash that ends a name in Rust's older scheme, "h5f3a…". Empty for any other name.
std::string_view rust_hash(std::string_view linkage_name);

// No other function in a program can have it. That is so for C++ names with external linkage.
bool is_unique_name(std::string_view linkage_name);

}  // namespace hotline::binary
