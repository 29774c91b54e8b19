#pragma once

#include <string>
#include <vector>

namespace hotline::test::c2c {

// One function, which uses one member and nothing else in the arena of programs/field_probe.h.
struct FieldCase {
  std::string field;  // "S3::m7", with no indexes.
  std::string type;   // Of that member, or of its elements.
  std::string code;
};

struct FieldProgram {
  std::string source;
  std::vector<FieldCase> cases;
};

// Random structures, and random ways to reach their members. A seed always gives the same program.
FieldProgram generate_field_program(unsigned seed, int case_count);

}  // namespace hotline::test::c2c
