#pragma once

#include <string>

#include "base/notices.h"

namespace hotline::commands {

// Adds the notices about one of several recordings to `all`, each saying which it is about.
inline void pass_on_notices(const Notices& own, const std::string& name, Notices& all) {
  const std::string prefix = name + ": ";
  for (const auto& [severity, text] : own.list(true)) {
    all.add(severity, text.starts_with(name + " ") ? text : prefix + text);
  }
}

}  // namespace hotline::commands
