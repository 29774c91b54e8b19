#pragma once

#include <string>
#include <vector>

#include "base/integers.h"
#include "support/subprocess.h"

namespace hotline::test {

struct ObjdumpLine {
  u64 address = 0;
  std::string text;
};

// The instructions that a whole objdump command prints.
std::vector<ObjdumpLine> objdump_lines(const Arguments& command);

std::vector<ObjdumpLine> objdump_of(const std::string& program, const std::string& linkage_name,
                                    const std::string& objdump = "objdump");

}  // namespace hotline::test
