#pragma once

#include <string>

#include "analysis/c2c/report.h"

namespace hotline::analysis::c2c {

// How one programming language keeps data apart. Each phrase may follow "with".
struct Idiom {
  std::string on_type;
  std::string on_members;
  std::string on_globals;
  // A type's alignment holds on the heap only if the allocator is told. Empty where it always is.
  std::string allocation;
  std::string verb = "align";
};

// That of the code at a site.
Idiom idiom_at(const Site& site, u32 line_size);

}  // namespace hotline::analysis::c2c
