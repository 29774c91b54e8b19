#pragma once

#include <deque>
#include <map>
#include <shared_mutex>
#include <tuple>

#include "binary/module.h"
#include "binary/place.h"

namespace hotline::binary {

// Recordings store these numbers.
enum class Language : u8 { python, java };
constexpr size_t language_count = 2;

// A function of a language that a runtime executes. Its text is raw.
struct RuntimeFunction {
  std::string_view name;
  std::string_view file;  // Empty if it is not known.
  u32 first_line = 0;     // Zero if it is not known.
  Bytes file_md5;         // Of the file that was loaded. Empty if it is not known.
};

// The functions of one language, in all processes. They have no machine code: each function gets a
// range of offsets, with one byte for each line of its file. Any thread may call.
class RuntimeModule : public Module {
 public:
  static constexpr u64 function_size = 1 << 24;
  static constexpr size_t longest_text = 4096;
  // Work of the interpreter's that any line may meet. Each is a function with no file.
  static constexpr std::string_view collector_name = "[garbage collection]";
  static constexpr std::string_view gil_name = "[taking the GIL]";

  RuntimeModule(ModuleId id, Language language);

  Language language() const { return language_; }

  // Where the function starts. It is made if it is new.
  FileOffset add(const RuntimeFunction& function) const;
  // Line zero is for one that is not known.
  Location line_in(FileOffset function, u32 line) const {
    return {id(), function + (line < function_size ? line : 0)};
  }
  // A live process has loaded the file from there, or an archive has it.
  void note_root(std::string_view file, const Root& root) const;
  // `offset` is from line_in().
  RuntimeFunction function_of(FileOffset offset) const;

  const Symbol* function_at(ElfAddress address) const override;
  std::vector<const Symbol*> functions() const override;
  std::vector<SourceFrame> source_at(ElfAddress address) const override;
  std::optional<SourceLine> line_at(ElfAddress address) const override;
  Root source_root(std::string_view file) const override;

 private:
  struct Entry {
    Symbol symbol;
    SourceFunction source;
    Bytes file_md5;
  };

  const Entry* entry_at(u64 offset) const;

  Language language_;
  mutable std::shared_mutex mutex_;
  mutable std::deque<Entry> entries_;
  mutable std::map<std::string, Root, std::less<>> containers_;  // By file.
  mutable std::map<std::tuple<std::string_view, std::string_view, u32, std::string_view>, u64>
      starts_;
};

}  // namespace hotline::binary
