#include "binary/jit/jit_modules.h"

#include <unistd.h>

#include "binary/runtime_module.h"
#include "binary/user/process_facts.h"

namespace hotline::binary {

bool is_jitdump_path(std::string_view path) {
  return base_name(path).starts_with("jit-") && path.ends_with(".dump");
}

ModuleId JitModules::add_code(const MappedFile& mapping) {
  const Running code = running(mapping);
  if (mapping.replaced_code != nullptr) code.process->note_replaced(mapping.replaced_code->name());
  return code.module;
}

void JitModules::add_dump(const MappedFile& mapping) {
  running(mapping).process->announce_dump(mapping.path);
}

void JitModules::note_file(const MappedFile& mapping) {
  const KnownRuntime* runtime = mapping.executable ? runtime_in_file(mapping.path) : nullptr;
  if (runtime == nullptr) return;
  runtimes_[mapping.pid] = runtime;
  const auto found = running_.find(mapping.pid);
  if (found != running_.end()) found->second.process->note_runtime(*runtime);
}

Location JitModules::locate(Location location, u64 time) {
  const auto& whole = static_cast<const JitModule&>(modules_[location.module]);
  const SharedJitCode piece = whole.process()->on_sample(location.offset.value, time);
  if (!piece) return location;
  const auto [entry, is_new] = pieces_.try_emplace(piece);
  if (is_new) entry->second = home_for(piece, whole);
  const auto [module, shift] = entry->second;
  return {module, location.offset + shift};
}

JitModules::Home JitModules::home_for(const SharedJitCode& piece, const JitModule& whole) {
  if (whole.script_function_of(piece->symbol) != nullptr) {
    ScriptModule*& scripts = scripts_[whole.process().get()];
    if (scripts == nullptr) scripts = &modules_.add<ScriptModule>(whole.process(), context_);
    if (const std::optional<u64> shift = scripts->add(piece)) return {scripts->id(), *shift};
  }
  return {modules_.add<JitModule>(whole.process(), piece, context_).id(), 0};
}

void JitModules::end_process(i32 pid) {
  runtimes_.erase(pid);
  const auto found = running_.find(pid);
  if (found == running_.end()) return;
  found->second.process->end();
  if (!context_.machine.live) ended_[pid] = found->second.process;
  const std::lock_guard lock(mutex_);
  running_.erase(found);
}

void JitModules::mark_running(ModuleSet& in_use) const {
  FlatSet<const JitProcess*> processes;
  for (const auto& [pid, running] : running_) {
    in_use.insert(running.module);
    processes.insert(running.process.get());
  }
  for (const auto& [piece, home] : pieces_) {
    const auto& module = static_cast<const JitModule&>(modules_[home.first]);
    if (processes.contains(module.process().get())) in_use.insert(module.id());
  }
}

void JitModules::forget(const ModuleSet& retired) {
  erase_if(pieces_, [&](const auto& piece) { return retired.contains(piece.second.first); });
  erase_if(scripts_, [&](const auto& scripts) { return retired.contains(scripts.second->id()); });
}

void JitModules::catch_up() const {
  if (!context_.machine.live) return;
  const std::lock_guard lock(mutex_);
  for (const auto& [pid, running] : running_) running.process->catch_up();
}

JitModules::Running JitModules::running(const MappedFile& mapping) {
  if (const auto found = running_.find(mapping.pid); found != running_.end()) return found->second;
  if (const auto earlier = ended_.extract(mapping.pid)) earlier.mapped()->disown_files();
  const Module& java = modules_[ModuleTable::runtimes[static_cast<size_t>(Language::java)]];
  const auto process = std::make_shared<JitProcess>(origin_of(mapping), java, context_);
  if (const auto known = runtimes_.find(mapping.pid); known != runtimes_.end()) {
    process->note_runtime(*known->second);
  }
  const ModuleId module = modules_.add<JitModule>(process, nullptr, context_).id();
  const std::lock_guard lock(mutex_);
  return running_[mapping.pid] = {process, module};
}

// A recording does not say whose a process was, so its map must be the reader's own.
JitOrigin JitModules::origin_of(const MappedFile& mapping) {
  JitOrigin origin{mapping.pid,
                   mapping.pid,
                   context_.files_root(),
                   nullptr,
                   {geteuid(), mapping.process_started_ns}};
  const bool is_running =
      context_.machine.live || (origin.root.is_ours() && still_maps(mapping.pid, mapping.start));
  if (const auto facts = is_running ? ProcessFacts::of(mapping.pid) : std::nullopt) {
    const HeldRoot held = roots_.of(mapping.pid);
    origin = {
        mapping.pid, facts->inner_pid, held.root, held.folder, {facts->user, facts->started_ns}};
  }
  if (context_.options.force) origin.authorship = {};
  return origin;
}

}  // namespace hotline::binary
