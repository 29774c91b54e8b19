#pragma once

#include <map>

#include "base/flat_map.h"
#include "binary/jit/jit_modules.h"
#include "binary/module_list.h"
#include "binary/user/file_module.h"
#include "binary/user/held_files.h"

namespace hotline::binary {

// Gives each mapping of a process its module. For the ingesting thread alone.
class UserModules {
 public:
  UserModules(ModuleList& modules, const Context& context) : modules_(modules), context_(context) {}

  Placement add(const MappedFile& mapping);
  void end_process(i32 pid);
  // They are about to be removed from the list.
  void forget(const ModuleSet& retired);

  JitModules& jit() { return jit_; }

 private:
  const FileModule& add_file(const MappedFile& mapping);
  const FileModule& add_live_file(const MappedFile& mapping);
  const FileModule& adopt_live_file(const MappedFile& mapping, LiveFile live);
  ModuleId add_vdso(const MappedFile& mapping);
  ModuleId add_plain_memory(std::string_view path);

  ModuleList& modules_;
  const Context& context_;
  ProcessRoots roots_;
  HeldFiles held_files_;
  JitModules jit_{modules_, roots_, context_};
  FlatMap<FileIdentity, const FileModule*> files_;
  std::map<bool, ModuleId> vdsos_;  // By whether they are 64-bit.
  std::map<std::string, ModuleId, std::less<>> plain_memories_;
};

}  // namespace hotline::binary
