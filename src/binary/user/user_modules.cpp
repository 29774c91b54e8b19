#include "binary/user/user_modules.h"

#include "binary/simple_modules.h"
#include "binary/user/vdso_module.h"

namespace hotline::binary {
namespace {

bool is_anonymous_memory(std::string_view path) {
  return path.empty() || path == "//anon" || path == "[heap]" || path.starts_with("[stack") ||
         path.starts_with("[anon") || path.starts_with("/dev/zero") ||
         path.starts_with("/anon_hugepage") || path.starts_with("/SYSV");
}

// The same content under the same path, whichever way the mapping described it.
FileIdentity identity_of_content(const std::string& path, const LiveFile& live) {
  if (!live.file->build_id().empty()) return {path, live.file->build_id()};
  const FileStamp stamp = FileStamp::of(*live.descriptor);
  return {path, {}, stamp.inode, static_cast<u64>(stamp.modified_ns)};
}

}  // namespace

Placement UserModules::add(const MappedFile& mapping) {
  const FileOffset at_its_address(mapping.start.value);
  if (mapping.path == "[vdso]") return {add_vdso(mapping), FileOffset(0)};
  if (is_anonymous_memory(mapping.path) || mapping.path.starts_with('[')) {
    return {add_plain_memory(mapping.path), at_its_address};
  }
  return {context_.machine.live ? add_live_file(mapping) : add_file(mapping), mapping.offset};
}

void UserModules::end_process(i32 pid) { live_files_.end_process(pid); }

ModuleId UserModules::add_file(const MappedFile& mapping) {
  FileIdentity identity = FileIdentity::of(mapping);
  if (const auto known = files_.find(identity); known != files_.end()) return known->second->id();
  const FileModule& module = modules_.add<FileModule>(mapping, LiveFile(), context_);
  files_.emplace(identity, &module);
  // Mappings read from /proc have no generation, and are of the same file.
  identity.inode_generation = 0;
  files_.emplace(identity, &module);
  return module.id();
}

ModuleId UserModules::add_live_file(const MappedFile& mapping) {
  const FileIdentity identity = FileIdentity::of(mapping);
  const auto known = files_.find(identity);
  const FileModule* module = known != files_.end() ? known->second : nullptr;
  const ElfFile* file = module != nullptr ? module->file_at_hand() : nullptr;
  if (file != nullptr && file->input().borrowed()) {
    live_files_.hold(module->id(), mapping.pid, nullptr, {});
    return module->id();
  }
  if (module != nullptr && file == nullptr && !mapping.executable) return module->id();

  LiveFile live = live_files_.open(mapping);
  if (!live.file) {
    if (module == nullptr) module = &modules_.add<FileModule>(mapping, std::move(live), context_);
    files_[identity] = module;
    return module->id();
  }
  const SharedDescriptor descriptor = live.descriptor;
  const Root root = live.root;
  const FileModule*& same_content = files_[identity_of_content(identity.path, live)];
  file = same_content != nullptr ? same_content->file_at_hand() : nullptr;
  // Stripping a file keeps its build id, but moves its sections.
  if (file != nullptr && file->input().size() == live.file->input().size()) {
    file->input().borrow(descriptor);
  } else {
    same_content = &modules_.add<FileModule>(mapping, std::move(live), context_);
  }
  module = same_content;
  files_[identity] = module;
  live_files_.hold(module->id(), mapping.pid, descriptor, root);
  return module->id();
}

ModuleId UserModules::add_vdso(const MappedFile& mapping) {
  const auto [entry, is_new] = vdsos_.try_emplace(VdsoModule::is_64_bit(mapping));
  if (is_new) entry->second = modules_.add<VdsoModule>(mapping, context_).id();
  return entry->second;
}

ModuleId UserModules::add_plain_memory(std::string_view path) {
  const auto [entry, is_new] = plain_memories_.try_emplace(std::string(path));
  if (is_new) {
    entry->second = modules_.add<BareModule>(std::string(base_name(path)), entry->first).id();
  }
  return entry->second;
}

}  // namespace hotline::binary
