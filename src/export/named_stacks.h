#pragma once

#include <functional>
#include <string>
#include <vector>

#include "export/code_names.h"
#include "export/subject.h"

namespace hotline::exports {

// The subject's stacks by their names alone: those that differ only in their addresses are one.
struct NamedStacks {
  struct Stack {
    std::vector<u32> names;  // The thread's, and then from the outermost function inwards.
    profile::Weight weight;
  };

  std::vector<std::string> names;
  std::vector<CodeKind> kinds;  // By name.
  std::vector<Stack> stacks;    // In order of their names.
};

// `spell` turns each printable name into the one to use. The subject's events are added up.
NamedStacks name_stacks(const Subject& subject,
                        const std::function<std::string(std::string)>& spell);

}  // namespace hotline::exports
