#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/notices.h"
#include "binary/module.h"

namespace hotline::archive {
class Reader;
}

namespace hotline::binary {

class RuntimeModule;
enum class Language : u8;

// The user's choices about where names come from.
struct SymbolOptions {
  std::string symfs;
  std::string kallsyms;
  std::string vmlinux;
  std::string guest_kallsyms;
  std::string cache_folder;  // The build-id cache. Empty means ~/.debug.
  bool demangle = true;
  // Show the functions that Python, Java and Node.js run, and not only their own code.
  bool runtimes = true;
  // Read the kernel's names while the records are read, in case they are needed.
  bool preload_kernel = true;
  // Use a JIT map whoever owns it, and however old it is.
  bool force = false;
  // Names are wanted at once, and may improve later: see ModuleTable::names_version(). Otherwise a
  // stripped file's names wait for debuginfod. A live run never waits.
  bool interactive = false;
  // Called at the start of such a wait. It shows `status` for as long as its result lives.
  std::function<std::shared_ptr<void>(std::function<std::string()> status)> show_progress;
};

// The machine that was sampled.
struct SampledMachine {
  bool live = false;  // It is this one, now.
  Architecture architecture = Architecture::unknown;
  std::string os_release;
  // Samples are timed by CLOCK_MONOTONIC, as jitdump records are.
  bool monotonic_clock = false;
  // The recording's table of build ids, by path.
  std::map<std::string, BuildId, std::less<>> build_ids;
  std::shared_ptr<const archive::Reader> archive;  // Its files, if they came with the recording.
};

// What a mapping record says. Fields that were not recorded are zero or empty.
struct MappedFile {
  i32 pid = 0;
  ProcessAddress start;
  u64 size = 0;
  FileOffset offset;
  std::string_view path;  // Also "[vdso]", "//anon", "[kernel.kallsyms]_text", "/lib/…/ext4.ko".
  BuildId build_id;
  BuildId content_id;  // Module::fingerprint(), for a file with no build id.
  u64 inode = 0;
  u64 inode_generation = 0;
  bool executable = false;
  // By the clock that dates files: when it was mapped at the latest, and when its process began at
  // the earliest.
  i64 mapped_ns = 0;
  i64 process_started_ns = 0;
  const Module* replaced_code = nullptr;  // A file whose code was mapped there before.
};

// The module behind a mapping, and the offset in it of the mapping's first byte.
using Placement = Location;

// Every module of a run. The thread that ingests records adds to it; any thread may read.
class ModuleTable {
 public:
  // "[unknown]". Its offsets are process addresses.
  static constexpr ModuleId unknown{0};
  // Has one function, "[truncated]", that covers every offset.
  static constexpr ModuleId truncated{1};
  // The same for time with no stack, by the thread's state: running, runnable or blocked.
  static constexpr std::array<ModuleId, 3> unseen{ModuleId{2}, ModuleId{3}, ModuleId{4}};
  static constexpr bool is_unseen(ModuleId id) {
    return id >= unseen.front() && id <= unseen.back();
  }
  // Has a function for each thing that is waited for: see wait_named().
  static constexpr ModuleId waits{5};
  // Its functions are no code that ran, but time in which a thread did not.
  static constexpr bool is_wait(ModuleId id) { return id > unseen.front() && id <= waits; }
  // By Language.
  static constexpr std::array<ModuleId, 2> runtimes{ModuleId{6}, ModuleId{7}};
  static constexpr bool is_runtime(ModuleId id) {
    return id >= runtimes.front() && id <= runtimes.back();
  }

  // Throws Error if a file that `options` names is unusable.
  ModuleTable(SymbolOptions options, SampledMachine machine, Notices& notices);
  // For several recordings: add each one's machine before anything else is called.
  ModuleTable(SymbolOptions options, Notices& notices);
  ~ModuleTable();

  // Returns its number. Machines share no module, but their modules' ids are all distinct.
  u32 add_machine(SampledMachine machine);
  // The ingesting thread: the records that follow are this machine's.
  void select_machine(u32 number);

  // Any thread.
  const SymbolOptions& options() const;
  const Module& operator[](ModuleId id) const;
  std::vector<const Module*> all() const;
  // Grows when a download or a JIT map has changed some answers: forget those remembered.
  u64 names_version() const;
  // Gives text the lifetime of the table. Equal texts are stored once.
  const char* keep(std::string text) const { return (*this)[unknown].keep(std::move(text)).data(); }
  FileOffset wait_named(std::string name) const;
  const RuntimeModule& runtime(Language language) const;

  // The ingesting thread, as records arrive. These are quick: they hold files open, and parse
  // nothing large. Mappings of one build of a file share a module.
  Placement add_user_mapping(const MappedFile& file);
  Placement add_kernel_mapping(const MappedFile& file, bool guest);
  Placement add_kernel_symbol(ProcessAddress start, u64 size, std::string_view name);
  // For guest kernel addresses that no mapping covers. Its offsets are those addresses.
  ModuleId guest_kernel();

  // The ingesting thread, for each address in a module of kind `jit`: the code that a jitdump says
  // was there at that time, or else `location` unchanged.
  Location locate_jit_code(Location location, u64 time);

  // The process has exited or called exec: its pid may now come to mean another.
  void end_process(i32 pid);

  // How many modules there have been. Their ids are below it.
  u32 ids_used() const;
  // The ingesting thread of a live run. Frees the modules of files and of ended processes' JIT
  // code, but for those in use, and returns their ids. Those then stand for [unknown].
  ModuleSet retire_all_but(ModuleSet in_use);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hotline::binary
