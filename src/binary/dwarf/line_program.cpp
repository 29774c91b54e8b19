#include "binary/dwarf/line_program.h"

#include "base/error.h"

namespace hotline::binary::dwarf {
namespace {

constexpr size_t longest_source_path = 4096;
// An entry of a few bytes can stand for a long path, but a real table's entries take five or more.
constexpr u64 most_path_bytes_per_byte = 128;

struct PathEntry {
  std::string_view path;
  u64 folder = 0;
  Bytes md5;
};

// From DWARF 5, a table starts by describing its own columns.
std::vector<PathEntry> read_described_paths(ByteCursor& cursor, const Encoding& encoding,
                                            const LineProgram::TextOf& text_of) {
  std::vector<std::pair<u64, u16>> columns(cursor.read<u8>());
  for (auto& [content, form] : columns) {
    content = cursor.read_uleb128();
    form = cursor.read_uleb128();
  }
  const u64 count = cursor.read_uleb128();
  if (count > cursor.remaining()) throw Malformed("A table of files is cut short");
  std::vector<PathEntry> entries(count);
  for (PathEntry& entry : entries) {
    for (const auto& [content, form] : columns) {
      const Value value = read_value(cursor, form, encoding);
      if (content == DW_LNCT_path) entry.path = text_of(value);
      if (content == DW_LNCT_directory_index) entry.folder = value.number;
      if (content == DW_LNCT_MD5) entry.md5 = value.bytes;
    }
  }
  return entries;
}

// Before that, numbers start at 1, and an empty path ends the table.
std::vector<PathEntry> read_listed_paths(ByteCursor& cursor, bool are_files) {
  std::vector<PathEntry> entries(1);
  for (std::string_view path; !(path = cursor.read_c_string()).empty();) {
    entries.push_back({path, are_files ? cursor.read_uleb128() : 0});
    if (!are_files) continue;
    cursor.read_uleb128();  // Its time.
    cursor.read_uleb128();  // Its size.
  }
  return entries;
}

std::string join_paths(std::string_view folder, std::string_view path) {
  if (folder.size() + path.size() > longest_source_path) throw Malformed("A path is too long");
  if (folder.empty() || path.empty() || path.starts_with('/')) return std::string(path);
  return std::string(folder).append(folder.ends_with('/') ? "" : "/").append(path);
}

}  // namespace

LineProgram::LineProgram(ByteCursor& section) : offset_(section.position()) {
  ByteCursor program(take_contribution(section, encoding_));
  encoding_.version = program.read<u16>();
  if (encoding_.version < 2 || encoding_.version > 5) throw Malformed("Unknown DWARF version");
  if (encoding_.version == 5) {
    encoding_.address_size = program.read<u8>();
    program.skip(1);  // The size of a segment selector.
  }
  ByteCursor header(program.take(read_unsigned(program, encoding_.offset_size)));
  instructions_ = program.rest();
  instruction_size_ = header.read<u8>();
  header.skip(encoding_.version >= 4 ? 2 : 1);  // Operations per instruction; default_is_stmt.
  line_base_ = header.read<i8>();
  line_range_ = header.read<u8>();
  first_special_opcode_ = header.read<u8>();
  if (line_range_ == 0 || first_special_opcode_ == 0) {
    throw Malformed("A line table has no opcodes");
  }
  operand_counts_ = header.take(first_special_opcode_ - 1);
  file_tables_ = header.rest();
}

std::vector<SourceFile> LineProgram::read_files(const TextOf& text_of,
                                                std::string_view compilation_folder) const {
  ByteCursor cursor(file_tables_);
  const auto read_table = [&](bool of_files) {
    return has_full_paths() ? read_described_paths(cursor, encoding_, text_of)
                            : read_listed_paths(cursor, of_files);
  };
  const std::vector<PathEntry> folders = read_table(false);
  if (has_full_paths() && !folders.empty()) compilation_folder = folders.front().path;
  std::vector<SourceFile> files;
  u64 room = most_path_bytes_per_byte * file_tables_.size() + 16 * longest_source_path;
  for (const PathEntry& file : read_table(true)) {
    const bool has_folder = file.folder != 0 && file.folder < folders.size();
    const std::string path = join_paths(has_folder ? folders[file.folder].path : "", file.path);
    files.push_back({join_paths(compilation_folder, path), file.md5});
    if (files.back().path.size() > room) {
      throw Malformed("The paths of a line table are over the limit");
    }
    room -= files.back().path.size();
  }
  return files;
}

bool LineProgram::run_extended(ByteCursor& cursor, LineState& state) const {
  ByteCursor instruction(cursor.take(cursor.read_uleb128()));
  if (instruction.at_end()) return false;
  const u8 opcode = instruction.read<u8>();
  if (opcode == DW_LNE_set_address) {
    state.address = read_unsigned(instruction, instruction.remaining());
  }
  state.ends_sequence = opcode == DW_LNE_end_sequence;
  return state.ends_sequence;
}

void LineProgram::skip_operands(ByteCursor& cursor, u8 opcode) const {
  for (u8 left = operand_counts_[opcode - 1]; left > 0; --left) cursor.read_uleb128();
}

}  // namespace hotline::binary::dwarf
