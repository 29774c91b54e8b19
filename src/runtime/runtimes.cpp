#include "runtime/runtimes.h"

#include <fmt/format.h>

#include "runtime/jvm/reader.h"
#include "runtime/node/builtins.h"
#include "runtime/python/reader.h"

namespace hotline::runtime {

Runtimes::Runtimes(const records::RunDescription& run, const binary::ModuleTable& modules,
                   Notices& notices)
    : run_(run), modules_(modules), notices_(notices) {
  readers_.push_back(jvm::make_reader());
  readers_.push_back(python::make_reader());
  readers_.push_back(node::make_reader());
}

Reader* Runtimes::reader_of(const binary::Module& module) {
  const auto [entry, is_new] = recognised_.try_emplace(module.id());
  if (!is_new) return entry->second;
  for (const std::unique_ptr<Reader>& reader : readers_) {
    if (reader->recognises(module)) entry->second = reader.get();
  }
  return entry->second;
}

void Runtimes::note_mapping(const process::Thread& thread, ProcessAddress start) {
  const process::Mapping* mapping = thread.process->memory.find(start);
  if (mapping == nullptr || mapping->kind != binary::ModuleKind::file || !mapping->executable)
    return;
  const binary::Module& file = modules_[mapping->first_byte.module];
  Reader* reader = reader_of(file);
  const auto address = reader ? file.address_of(mapping->first_byte.offset) : std::nullopt;
  if (!address) return;
  Attached& attached = attached_[thread.process->serial];
  if (attached.module == file.id() && attached.start == start) return;
  Lookup<std::shared_ptr<Runtime>> runtime = reader->attach(
      {thread.label.pid, file, mapping->start.value - address->value, run_, modules_, notices_});
  attached = {thread.process, file.id(), start, runtime ? *runtime : nullptr};
  if (runtime) return;
  notices_.set("runtime " + file.path(), Severity::warning,
               fmt::format("the functions that {} runs have no names: {}", file.name(),
                           runtime.miss().reason));
}

void Runtimes::note_fork(const process::Thread& child) {
  FlatSet<u64> starts;
  for (const auto& [serial, attached] : attached_) starts.insert(attached.start.value);
  for (const u64 start : starts) note_mapping(child, ProcessAddress(start));
}

void Runtimes::mark_modules(binary::ModuleSet& in_use) const {
  for (const auto& [serial, attached] : attached_) in_use.insert(attached.module);
}

void Runtimes::forget(const binary::ModuleSet& retired) {
  for (const binary::ModuleId module : retired) recognised_.erase(module);
}

void Runtimes::end_batch() {
  erase_if(attached_, [](const auto& entry) { return entry.second.process.expired(); });
  for (const std::unique_ptr<Reader>& reader : readers_) reader->report(notices_);
}

}  // namespace hotline::runtime
