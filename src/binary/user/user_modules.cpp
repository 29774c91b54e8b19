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
  if (!live.file->fingerprint().empty()) return {path, {}, live.file->fingerprint()};
  const FileStamp stamp = FileStamp::of(*live.descriptor);
  return {path, {}, {}, stamp.inode, static_cast<u64>(stamp.modified_ns)};
}

}  // namespace

Placement UserModules::add(const MappedFile& mapping) {
  const FileOffset at_its_address(mapping.start.value);
  const bool is_anonymous = is_anonymous_memory(mapping.path);
  if (mapping.path == "[vdso]") return {add_vdso(mapping), FileOffset(0)};
  if (is_anonymous && mapping.executable) return {jit_.add_code(mapping), at_its_address};
  if (is_anonymous || mapping.path.starts_with('[')) {
    return {add_plain_memory(mapping.path), at_its_address};
  }
  if (is_jitdump_path(mapping.path)) {
    jit_.add_dump(mapping);
    return {add_plain_memory("jitdump"), at_its_address};
  }
  jit_.note_file(mapping);
  const FileModule& file = context_.machine.live ? add_live_file(mapping) : add_file(mapping);
  // .NET and others map their code twice through a memfd, once to write it and once to run it.
  if (mapping.path.starts_with("/memfd:") && mapping.executable && file.build_id().empty() &&
      file.file_at_hand() == nullptr) {
    return {jit_.add_code(mapping), at_its_address};
  }
  return {file.id(), mapping.offset};
}

void UserModules::end_process(i32 pid) {
  held_files_.end_process(pid);
  jit_.end_process(pid);
}

void UserModules::forget(const ModuleSet& retired) {
  erase_if(files_, [&](const auto& file) { return retired.contains(file.second->id()); });
  held_files_.forget(retired);
  jit_.forget(retired);
}

const FileModule& UserModules::add_file(const MappedFile& mapping) {
  const FileIdentity identity = FileIdentity::of(mapping);
  const FileModule*& module = files_[identity];
  if (module == nullptr) module = &modules_.add<FileModule>(mapping, LiveFile(), context_);
  return *module;
}

const FileModule& UserModules::add_live_file(const MappedFile& mapping) {
  const FileIdentity identity = FileIdentity::of(mapping);
  const auto known = files_.find(identity);
  const FileModule* module = known != files_.end() ? known->second : nullptr;
  const ElfFile* file = module != nullptr ? module->file_at_hand() : nullptr;
  if (file != nullptr && file->input().borrowed()) {
    held_files_.hold(module->id(), mapping.pid);
    return *module;
  }
  // Data, which was no ELF file the last time either.
  if (module != nullptr && file == nullptr && !mapping.executable) return *module;

  const HeldRoot root = roots_.of(mapping.pid);
  LiveFile live = open_live_file(
      identity, {mapping.pid, mapping.start, mapping.size, mapping.mapped_ns}, root.root);
  if (live.file) {
    const SharedDescriptor descriptor = live.descriptor;
    module = &adopt_live_file(mapping, std::move(live));
    held_files_.hold(module->id(), mapping.pid, descriptor, root.folder);
  } else if (module == nullptr) {
    module = &modules_.add<FileModule>(mapping, std::move(live), context_);
  }
  files_[identity] = module;
  return *module;
}

const FileModule& UserModules::adopt_live_file(const MappedFile& mapping, LiveFile live) {
  const FileModule*& module = files_[identity_of_content(FileIdentity::of(mapping).path, live)];
  const ElfFile* known = module != nullptr ? module->file_at_hand() : nullptr;
  // Stripping a file keeps its build id, but moves its sections.
  if (known != nullptr && known->input().size() == live.file->input().size()) {
    known->input().borrow(live.descriptor);
  } else {
    module = &modules_.add<FileModule>(mapping, std::move(live), context_);
  }
  return *module;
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
