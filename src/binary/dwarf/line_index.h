#pragma once

#include <optional>
#include <vector>

#include "binary/dwarf/line_program.h"
#include "binary/dwarf/ranges.h"

namespace hotline::binary::dwarf {

// All of .debug_line, by address.
//
// Expanded, line tables would take five times the memory of their section. So each program is run
// once, and only every so many rows are kept; a look-up resumes from the nearest. No other section
// is needed, and the program that an address is in also tells its unit.
class LineIndex {
 public:
  struct Row {
    u32 program = 0;  // Indexes programs().
    u32 file = 0;
    u32 line = 0;
  };

  LineIndex(Bytes section, const CodeRegions& code);

  const std::vector<LineProgram>& programs() const { return programs_; }
  // No program was damaged.
  bool is_complete() const { return is_complete_; }

  std::optional<Row> row_at(u64 address) const;

 private:
  // Rows for one stretch of addresses.
  struct Sequence {
    Range range;
    u32 program;
    u32 first_checkpoint;
    u32 checkpoint_count;
  };

  void scan(u32 program, const CodeRegions& code, std::vector<Sequence>& sequences);

  std::vector<LineProgram> programs_;
  std::vector<std::vector<LineState>> checkpoints_;  // By program.
  std::vector<Sequence> sequences_;                  // Sorted and disjoint.
  bool is_complete_ = true;
};

}  // namespace hotline::binary::dwarf
