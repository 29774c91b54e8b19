#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <dwarf.h>

#include "binary/dwarf/forms.h"

namespace hotline::binary::dwarf {

struct SourceFile {
  std::string path;
  Bytes md5;
};

// A row of a line table, with all that it takes to go on to the next.
struct LineState {
  u64 address = 0;
  u32 next_instruction = 0;  // Its position in the program.
  u32 file = 1;
  u32 line = 1;
  bool ends_sequence = false;
};

// A unit's line table, which is stored as a program that produces its rows. Everything throws
// Malformed.
class LineProgram {
 public:
  using TextOf = std::function<std::string_view(const Value&)>;

  // Consumes the program at the cursor.
  explicit LineProgram(ByteCursor& section);

  u64 offset() const { return offset_; }
  // Its own header names the folder of the compilation.
  bool has_full_paths() const { return encoding_.version >= 5; }

  // By their numbers. Relative paths are put under `compilation_folder`.
  std::vector<SourceFile> read_files(const TextOf& text_of,
                                     std::string_view compilation_folder) const;

  // Calls `visit(row)` for each row after `state`, for as long as it returns true.
  template <typename Visit>
  void run(LineState state, const Visit& visit) const;

 private:
  // Whether the instruction makes a row.
  bool run_extended(ByteCursor& cursor, LineState& state) const;
  void skip_operands(ByteCursor& cursor, u8 opcode) const;

  u64 offset_;
  Encoding encoding_;
  u8 instruction_size_;
  i8 line_base_;
  u8 line_range_;
  u8 first_special_opcode_;
  Bytes operand_counts_;
  Bytes file_tables_;
  Bytes instructions_;
};

template <typename Visit>
void LineProgram::run(LineState state, const Visit& visit) const {
  ByteCursor cursor(instructions_);
  cursor.seek(state.next_instruction);
  while (!cursor.at_end()) {
    const u8 opcode = cursor.read<u8>();
    if (opcode >= first_special_opcode_) {
      const u8 step = opcode - first_special_opcode_;
      state.address += step / line_range_ * instruction_size_;
      state.line += line_base_ + step % line_range_;
    } else {
      switch (opcode) {
        case 0:
          if (run_extended(cursor, state)) break;
          continue;
        case DW_LNS_copy:
          break;
        case DW_LNS_advance_pc:
          state.address += cursor.read_uleb128() * instruction_size_;
          continue;
        case DW_LNS_advance_line:
          state.line += static_cast<u32>(cursor.read_sleb128());
          continue;
        case DW_LNS_set_file:
          state.file = cursor.read_uleb128();
          continue;
        case DW_LNS_set_column:
          cursor.read_uleb128();
          continue;
        case DW_LNS_negate_stmt:
          continue;
        case DW_LNS_const_add_pc:
          state.address += (255 - first_special_opcode_) / line_range_ * instruction_size_;
          continue;
        case DW_LNS_fixed_advance_pc:
          state.address += cursor.read<u16>();
          continue;
        default:
          skip_operands(cursor, opcode);
          continue;
      }
    }
    state.next_instruction = cursor.position();
    if (!visit(state)) return;
    if (state.ends_sequence) state = {};
  }
}

}  // namespace hotline::binary::dwarf
