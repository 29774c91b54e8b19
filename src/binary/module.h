#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/address.h"
#include "base/architecture.h"
#include "base/build_id.h"
#include "base/flat_map.h"
#include "base/lookup.h"

namespace hotline::binary {

class DebugInfo;
class DisplayNames;
class ElfFile;
struct Root;

enum class ModuleId : u32 {};
using ModuleSet = FlatSet<ModuleId>;

enum class ModuleKind {
  unknown,  // Addresses that nothing is known to be mapped at.
  marker,   // Frames that are not code, such as [truncated].
  file,
  vdso,
  jit,
  runtime,  // Functions of Python or Java: see runtime_module.h.
  kernel,
  kernel_module,  // Also BPF programs, and other code that the kernel made.
};

// A byte of a module. Where the module is no file, the offset is the address that it ran at.
struct Location {
  ModuleId module{};
  FileOffset offset;

  bool operator==(const Location&) const = default;
};

// A function or a variable. It stays where it is for as long as its module lives, so its address
// is its identity.
struct Symbol {
  ElfAddress start;
  u64 size = 0;
  // Empty for a function of a stripped file, whose bounds alone are known.
  std::string_view linkage_name;

  bool contains(ElfAddress address) const { return address - start < size; }
};

struct SourceLine {
  std::string_view file;  // The full path.
  u32 line = 0;
  u32 column = 0;  // Only of a definition that has no name of its own, such as a lambda's.
};

// A function as it was written. Like a Symbol, it stays where it is.
struct SourceFunction {
  std::string_view name;
  std::string_view linkage_name;  // Its plain name, if the compiler recorded no other.
  // Where it is defined. Left empty if its name alone tells it from all others.
  SourceLine definition;
};

// One level of inlining at an address: a function, and the line reached in it.
struct SourceFrame {
  std::string_view function;  // Demangled. Empty if the debug information names none.
  std::string_view file;      // The full path.
  u32 line = 0;
  Bytes file_md5;  // Of the file as it was compiled. Empty if the compiler recorded none.
  const SourceFunction* source = nullptr;  // Null if `function` is empty, and for most JIT code.
};

// Why something is missing, for the user.
struct Diagnosis {
  std::string reason;
  std::vector<std::string> searched;
  std::string remedy;
};

// Code that samples can land in: one build of one file, a kernel, a piece of JIT output.
//
// Everything is loaded on first use, so a call may be slow once. Any thread may call. Damage in
// the module's files never throws: it costs the answer, and the why_no_ functions explain it. Text
// that is returned lives as long as the module, and is raw: make it printable before showing it.
class Module {
 public:
  virtual ~Module();

  ModuleId id() const { return id_; }
  ModuleKind kind() const { return kind_; }
  // As perf's dso column has it: "libc.so.6", "[kernel.kallsyms]", "[ext4]", "[JIT] tid 7".
  const std::string& name() const { return name_; }
  // As `perf script` has it: "/usr/lib/libc.so.6", "[kernel.kallsyms]", "/tmp/perf-7.map".
  const std::string& path() const { return path_; }

  bool is_in_kernel() const {
    return kind_ == ModuleKind::kernel || kind_ == ModuleKind::kernel_module;
  }
  // Its name is that of a shared library.
  bool is_library() const { return name_.ends_with(".so") || name_.find(".so.") != name_.npos; }

  virtual BuildId build_id() const;
  // Equal for the same code: the build id, or for a file that has none, a digest of its content.
  // Empty if neither is known.
  virtual BuildId fingerprint() const { return build_id(); }
  // When its file was written, in nanoseconds since 1970.
  virtual std::optional<i64> built_ns() const;
  virtual Architecture architecture() const;

  virtual std::optional<ElfAddress> address_of(FileOffset offset) const;
  virtual std::optional<FileOffset> offset_of(ElfAddress address) const;

  // The function whose bounds hold the address, or null. Never merely the nearest.
  virtual const Symbol* function_at(ElfAddress address) const;
  const Symbol* function_at_offset(FileOffset offset) const;
  // By address, one of each set of aliases.
  virtual std::vector<const Symbol*> functions() const;
  virtual const Symbol* variable_at(ElfAddress address) const;
  // Demangled as perf does it, without parameters, unless demangling is off. A function with no
  // name is called by its address, "0x0000000000001a40".
  // Code that several functions share says so: "one [shared with other]".
  virtual std::string_view name_of(const Symbol& symbol) const;
  // All the functions that a linker or a compiler folded into this one because their code was the
  // same, by name. Empty if there is only itself, under however many aliases.
  virtual std::span<const Symbol> sharers_of(const Symbol& function) const;
  // The JavaScript function that this is one compilation of. Null for all other code.
  virtual const SourceFunction* script_function_of(const Symbol& function) const;
  // The file that a static function was compiled in, by its base name. Empty for any other.
  virtual std::string_view unit_of(const Symbol& function) const;
  // Gives text the lifetime of the module's own. Equal texts are stored once.
  std::string_view keep(std::string text) const;

  // Innermost first; the last is the function that the others were inlined into. Empty without
  // debug information. The first call may take seconds, so never make it on the screen's thread.
  virtual std::vector<SourceFrame> source_at(ElfAddress address) const;
  // The file and line of source_at()'s first frame, for a small part of the time and memory.
  virtual std::optional<SourceLine> line_at(ElfAddress address) const;
  // False only if neither has an answer at any address.
  virtual bool may_have_lines() const { return true; }

  // Where a source file of its code is sought: in its container, if it has one.
  virtual Root source_root(std::string_view file) const;

  // The instructions there. A miss says where they were sought.
  virtual Lookup<ByteBuffer> read_code(ElfAddress start, u64 size) const;

  // For readers of CFI and of types. Null where there is none.
  virtual const ElfFile* elf_file() const;
  virtual const ElfFile* separate_debug_file() const;
  virtual const DebugInfo* debug_info() const;

  // Why an address that has no name, or no line, lacks it. Empty where nothing could be done.
  virtual std::optional<Diagnosis> why_no_names() const;
  virtual std::optional<Diagnosis> why_no_lines() const;

 protected:
  Module(ModuleId id, ModuleKind kind, std::string name, std::string path, bool demangle = true);

 private:
  ModuleId id_;
  ModuleKind kind_;
  std::string name_;
  std::string path_;
  std::unique_ptr<DisplayNames> display_names_;
};

}  // namespace hotline::binary
