#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "binary/jit/script_module.h"
#include "binary/module_list.h"
#include "binary/user/process_roots.h"

namespace hotline::binary {

bool is_jitdump_path(std::string_view path);

// The modules of code that processes have made themselves. For the ingesting thread, except where
// it says otherwise.
class JitModules {
 public:
  JitModules(ModuleList& modules, ProcessRoots& roots, const Context& context)
      : modules_(modules), roots_(roots), context_(context) {}

  ModuleId add_code(const MappedFile& mapping);
  void add_dump(const MappedFile& mapping);
  // Any other file, which may tell what generates the process's code.
  void note_file(const MappedFile& mapping);
  Location locate(Location location, u64 time);
  void end_process(i32 pid);
  void mark_running(ModuleSet& in_use) const;
  void forget(const ModuleSet& retired);

  // Any thread. Reads what running processes have announced since the last time.
  void catch_up() const;

 private:
  struct Running {
    std::shared_ptr<JitProcess> process;
    ModuleId module{};
  };

  // A module, and what to add to an address to get its offset there.
  using Home = std::pair<ModuleId, u64>;

  Home home_for(const SharedJitCode& piece, const JitModule& whole);
  Running running(const MappedFile& mapping);
  JitOrigin origin_of(const MappedFile& mapping);

  ModuleList& modules_;
  ProcessRoots& roots_;
  const Context& context_;
  mutable std::mutex mutex_;  // For changes to `running_`.
  std::map<i32, Running> running_;
  std::map<i32, std::shared_ptr<JitProcess>> ended_;  // In a recording.
  FlatMap<SharedJitCode, Home> pieces_;
  FlatMap<const JitProcess*, ScriptModule*> scripts_;
  FlatMap<i32, const KnownRuntime*> runtimes_;
};

}  // namespace hotline::binary
