#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "binary/elf_file.h"
#include "binary/module.h"

namespace hotline::binary {

// The table that Go's runtime keeps for its own tracebacks (pclntab), and that stripping therefore
// leaves: names, frame sizes, lines and inlining. Knows the layouts of Go 1.18 and later. Any
// thread may call. Damage costs the answer, and is noted in the file.
class GoTable {
 public:
  // Null if the file has none. The file must outlive it.
  static std::unique_ptr<GoTable> open(const ElfFile& file);

  // What unwinding needs to know of one instruction.
  struct Frame {
    Symbol function;
    u32 size = 0;  // How far the stack pointer is below where it was on entry.
    bool is_outermost = false;
    bool switches_stacks = false;
  };

  std::vector<Symbol> functions() const;
  std::optional<Frame> frame_at(ElfAddress address) const;
  // As Module::source_at().
  std::vector<SourceFrame> source_at(ElfAddress address) const;

 private:
  struct Entry {
    u32 code_offset;
    u32 description_offset;
  };
  // The start of runtime._func. Each of `frame_sizes`, `files` and `lines` leads to a table of
  // values.
  struct Description {
    u32 code_offset, name, arguments, defer_return, frame_sizes, files, lines, table_count, unit;
  };
  struct Function {
    Symbol symbol;
    Description description;
    u8 flags = 0;
    std::optional<u32> inlined_indexes;  // A table of values, which index `inlined_calls`.
    std::optional<u32> inlined_calls;
  };

  GoTable(const ElfFile& file, Bytes table, ElfAddress address);

  std::optional<u64> runtime_word(ElfAddress table_address, u64 index) const;
  Function function(size_t index) const;
  std::optional<Function> function_at(ElfAddress address) const;
  std::optional<i32> value_at(u32 values, const Function& function, ElfAddress address) const;
  SourceFrame level_at(const Function& function, ElfAddress address, u32 name) const;
  std::vector<SourceFrame> levels_at(const Function& function, ElfAddress address) const;

  const ElfFile& file_;
  Bytes table_;
  bool is_old_layout_ = false;  // Of 1.18 and 1.19.
  u8 instruction_unit_ = 1;
  u8 word_size_ = 8;
  ElfAddress text_;
  // Places in `table_`.
  u64 names_ = 0, units_ = 0, file_names_ = 0, values_ = 0, descriptions_ = 0;
  PackedArray<Entry> entries_;  // One more than there are functions, for the end of the last.
  std::optional<ElfAddress> function_data_;

  mutable std::mutex mutex_;
  mutable std::map<u32, SourceFunction> sources_;  // By name.
};

}  // namespace hotline::binary
